"""Fits with their parameters and standard errors, beside R's `glm` and `factanal`."""

import sys
from functools import partial
from pathlib import Path

from common import report, seconds

import algkron

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_fits import factor_case, in_r, log_linear_case

TABLES = [([3] * 7, 2), ([2] * 12, 2), ([10] * 3, 2), ([2] * 10, 3), ([5] * 5, 2), ([40, 40], 1)]
TABLES += [([4] * 5, 3), ([6] * 4, 4)]
# The variables, the factors that are fitted, and those that the data have.
FACTORS = [(60, 5, 5), (100, 5, 5), (100, 10, 10), (100, 8, 4), (100, 3, 10), (200, 5, 5)]
FACTORS += [(200, 20, 20), (200, 10, 5), (400, 10, 10), (40, 15, 3), (28, 12, 3)]


def with_errors(model: algkron.Model, counts: object) -> object:
    """Fit, and ask for all that `summary(glm(...))` gives."""
    fit = algkron.mle(model, counts)
    return fit.parameters, fit.standard_errors, fit.deviance


def main() -> None:
    """R's times leave out its start, and the reading of the data."""
    for seed, (sizes, order) in enumerate(TABLES):
        model, counts, code = log_linear_case(seed, sizes, order)
        ((*_, theirs),) = in_r([code.replace("EPS", "1e-8")])
        ours = seconds(partial(with_errors, model, counts), 2)
        report(f"interaction({sizes}, {order})", ours, f"glm {theirs:.3f} s")
    for seed, shape in enumerate(FACTORS):
        model, covariance, cases, code = factor_case(seed, *shape)
        ((misfit, _, theirs),) = in_r([code])
        job = partial(algkron.mle, model, covariance=covariance, cases=cases)
        gain = "no fit" if misfit is None else f"G² higher by {cases * misfit - job().deviance:.3g}"
        report(
            f"{model} on {shape[2]} factors", seconds(job, 2), f"factanal {theirs:.3f} s, {gain}"
        )
    for name, formulas, counts in [
        ("linkage", ["(2 + t)/4", "(1 - t)/4", "(1 - t)/4", "t/4"], [125, 18, 20, 34]),
        ("blood groups", ["a^2 + 2*a*o", "b^2 + 2*b*o", "2*a*b", "o^2"], [186, 38, 13, 284]),
    ]:
        model = algkron.parametrization(formulas)
        report(f"{name}, to the global maximum", seconds(partial(algkron.mle, model, counts)))
    table = algkron.read_table(Path(__file__).parents[1] / "data/haireyecolor.csv")
    model = algkron.independence({"Hair": 4, "Eye": 4})
    report("the fibre of Hair by Eye", seconds(partial(algkron.fiber, model, table), 1))


if __name__ == "__main__":
    main()

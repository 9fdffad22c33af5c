"""Seeded fits beside R's: `glm`, `factanal` and `optim`. Run it as `random_fits.py FIRST LAST`."""

import json
import math
import random
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np

import algkron as ak

PRINT = """
options(digits = 17, warn = -1)
number <- function(x) ifelse(is.finite(x), sprintf("%.17g", x), "null")
listed <- function(x) paste0("[", paste(number(x), collapse = ","), "]")
named <- function(x) paste0("{", paste0('"', names(x), '":', number(x), collapse = ","), "}")
say <- function(...) cat("[", paste(..., sep = ","), "]\\n")
"""


def in_r(jobs):
    """Run some code that prints a line of JSON for each job."""
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "job.R")).write_text(PRINT + "\n".join(jobs))
        printed = subprocess.check_output(["Rscript", script], text=True)
    return list(map(json.loads, printed.splitlines()))


def vector(values):
    return f"c({', '.join(map(repr, np.ravel(values).tolist()))})"


def log_linear_case(seed, sizes=None, order=None):
    """Return a model, its counts, and R's code for the coefficients, errors and time."""
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    sizes = sizes or [rng.randint(2, 4) for _ in range(rng.randint(2, 4))]
    names = [chr(ord("A") + v) * 2 for v in range(len(sizes))]
    facets = list(combinations(names, order or rng.randint(1, min(3, len(names)))))
    facets = facets if order else rng.sample(facets, rng.randint(1, len(facets)))
    counts = numbers.poisson(numbers.gamma(3, rng.choice([1, 5, 100]), sizes))
    # R's first variable changes fastest, so they are listed backwards.
    levels = ", ".join(f"{x} = factor(0:{n - 1})" for x, n in [*zip(names, sizes)][::-1])
    terms = [*names, *("*".join(facet) for facet in facets)]
    code = f"""d <- expand.grid({levels}); d$n <- {vector(counts)}
    t <- system.time(s <- summary(f <- glm(n ~ {" + ".join(terms)}, poisson, d, epsilon = EPS)))
    p <- fitted(f) / sum(d$n)
    say(number(sum(d$n * log(p))), named(coef(f)), named(s$coefficients[, 2]), number(t[[3]]))"""
    return ak.hierarchical(dict(zip(names, sizes)), [*facets, *zip(names)]), counts, code


def compare_log_linear(seeds):
    """Yield whether each estimate is interior, and whether the two agree."""
    cases = list(map(log_linear_case, seeds))
    answers = in_r(code.replace("EPS", "1e-13") for *_, code in cases)
    for (model, counts, _), (height, coefficients, errors, _) in zip(cases, answers, strict=True):
        fit = ak.mle(model, counts)
        if not fit.face.mle_exists:
            yield False, fit.log_likelihood >= height - 1e-7 and fit.standard_errors is None
            continue
        pairs = (fit.parameters, coefficients), (fit.standard_errors, errors)
        agrees = all(
            ours.keys() == theirs.keys() and all(abs(ours[x] - theirs[x]) < 1e-6 for x in ours)
            for ours, theirs in pairs
        )
        yield True, agrees and math.isclose(fit.log_likelihood, height, rel_tol=1e-9)


def factor_case(seed, order=None, factors=None, true=None):
    """Return a model, a covariance matrix and its cases, and R's code for the misfit and time."""
    rng = np.random.default_rng(seed)
    order = order or int(rng.integers(3, 16))
    most = max(m for m in range(1, 6) if m == 1 or (order - m) ** 2 >= order + m)
    factors = factors or int(rng.integers(1, most + 1))
    loadings = rng.normal(size=(order, true or max(1, factors + int(rng.integers(-1, 2)))))
    cases = order * int(rng.choice([3, 10, 100]))
    rows = rng.normal(size=(cases, loadings.shape[1])) @ loadings.T
    rows = (rows + rng.normal(size=rows.shape) * rng.uniform(0.4, 2, order)) * 10 ** rng.normal(
        size=order
    )
    covariance = np.cov(rows.T, ddof=0)
    code = f"""S <- matrix({vector(covariance)}, {order})
    t <- system.time(f <- try(factanal(covmat = S, factors = {factors}, rotation = "none"), TRUE))
    if (inherits(f, "try-error")) say("null", "null", number(t[[3]])) else
    say(number(f$criteria[["objective"]]), listed(f$uniquenesses), number(t[[3]]))"""
    return ak.factor_analysis(order, factors), covariance, cases, code


def compare_factors(seeds):
    """Yield whether R is interior, and our relative gain over it in the log-likelihood."""
    cases = list(map(factor_case, seeds))
    answers = in_r(code for *_, code in cases)
    for (model, covariance, n, _), (misfit, variances, _) in zip(cases, answers, strict=True):
        fit = ak.mle(model, covariance=covariance, cases=n)
        if misfit is None:
            yield False, math.inf
        else:
            yield min(variances) > 0.006, (n * misfit - fit.deviance) / 2 / abs(fit.log_likelihood)


def map_case(seed):
    """Return a random map, counts and bounds, and R's code for the best of many climbs."""
    rng = random.Random(seed)
    names = ["a", "b", "c"][: rng.choice([1, 1, 2, 2, 3])]

    def monomial():
        return "*".join(rng.choices(names, k=rng.randint(1, 3 if len(names) < 3 else 2)))

    def formula():
        terms = (f"({rng.randint(-3, 3)})*{monomial()}" for _ in range(rng.randint(1, 2)))
        return " + ".join([str(rng.randint(1, 4)), *terms])

    formulas = [formula() for _ in range(len(names) + rng.randint(2, 3))]
    formulas = [f"{f} + {x}" for f, x in zip(formulas, names)] + formulas[len(names) :]
    counts = [rng.choice([0, *[rng.randint(1, 60)] * 7]) for _ in formulas]
    counts[rng.randrange(len(counts))] += 5
    bounds = dict.fromkeys(names, (-1, 2)) if rng.random() < 0.3 else {}
    box = "any(x < -1 | x > 2)" if bounds else "FALSE"
    code = f"""set.seed({seed}); u <- {vector(counts)}
    chances <- function(x) {{ a <- x[1]; b <- x[2]; c <- x[3]
        p <- base::c({", ".join(formulas)}); p / sum(p) }}
    f <- function(x) {{ p <- chances(x)
        if (anyNA(p) || any(p <= 0) || {box}) 1e10 else -sum(u * log(p)) }}
    best <- list(value = 1e10, par = 0)
    for (k in 1:60) {{
        x <- rnorm({len(names)}, sd = sample(c(0.3, 1, 3), 1))
        if (f(x) < 1e10) {{
            found <- optim(x, f, control = list(reltol = 1e-14, maxit = 2000))
            if (found$value < best$value) best <- found }} }}
    say(number(-best$value), listed(best$par), number(min(chances(best$par))))"""
    return ak.parametrization(formulas, names), counts, bounds, code


def compare_maps(seeds):
    """Yield whether R is interior, our relative gain over it, and our status or error."""
    cases = list(map(map_case, seeds))
    answers = in_r(code for *_, code in cases)
    for (model, counts, bounds, _), (height, point, least) in zip(cases, answers, strict=True):
        size = max(map(abs, point))
        is_inside = all(-0.999 < x < 1.999 for x in point) if bounds else size < 100
        is_interior = is_inside and least > 1e-5
        try:
            fit = ak.mle(model, counts, bounds=bounds)
        except ak.AlgkronError as error:
            yield is_interior, None, str(error)[:30]
            continue
        yield is_interior, (fit.log_likelihood - height) / max(abs(height), 1), fit.status


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    for compare in compare_log_linear, compare_factors, compare_maps:
        for seed, outcome in zip(seeds, compare(seeds)):
            print(compare.__name__, seed, *outcome, flush=True)

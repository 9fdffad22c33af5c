"""Implicitization with exact verification, beside Macaulay2's `ker`; degree and membership."""

import random

from common import macaulay2, report, report_isolated, seconds

from algkron import contains, degree, implicitize, parse_model, rbm

JOBS = {
    "the four-qubit sextic": "mps(4)",
    "the five-qubit ideal": "mps(5), 6",
    "the 27 quartics": "mixture(independence([3, 3, 3]), 3), 4",
    "Strassen's nonic": "rbm([3, 3, 3], [4])",
    "the salmon quintics": "mixture(independence([4, 4, 4]), 4), 5",
}
COMPARED = {"mixture(independence([2, 2, 3]), 2)": 3, "rbm([3, 3], [2])": None}


def main() -> None:
    for label, arguments in JOBS.items():
        report_isolated(label, f"implicitize({arguments})")
    for text, top in COMPARED.items():
        model = parse_model(text)
        ours = seconds(lambda model=model, top=top: implicitize(model, top))
        names = {t: f"t{i}" for i, t in enumerate(model.parameters)}
        images = ", ".join(str(e.subs(names)).replace("**", "^") for e in model.to_sympy())
        rings = f"S = QQ[{', '.join(names.values())}]; R = QQ[x_1..x_{model.size}]"
        peer, count = macaulay2(rings, f"numgens trim ker map(S, R, {{{images}}})")
        assert int(count) == len(implicitize(model, top).generators)
        report(text, ours, f"Macaulay2 {peer:.3f} s, {peer / ours:.1f} times ours")
    model, rng, answers = rbm(4, 2), random.Random(0), []
    report(
        "degree(rbm(4, 2))", seconds(lambda: answers.append(degree(model).value), 1), str(answers)
    )
    inside = model.evaluate([rng.randint(1, 99) for _ in model.parameters])
    for point in (inside, [rng.randint(1, 999) for _ in inside]):
        elapsed = seconds(lambda point=point: answers.append(contains(model, point).value), 1)
        report("contains(rbm(4, 2), point)", elapsed, str(answers[-1]))


if __name__ == "__main__":
    main()

"""The standalone checker: a false proof for each check, its limits, and its use as one file."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import mutations
import pytest
from check_sites import Check, Guard, checks, pattern, switched_off
from click.testing import CliRunner
from mutations import true_dimension, unaudited

import algkron as ak
from algkron.certificates.standalone import elementary_checker as standalone
from algkron.cli import main

FILE = "elementary_checker.py"
COUNT = {"rule": "count"}
X, SQUARE = ([], [0]), ([["^", 0, 2]], [1])
UNIT = [[1]]  # the polynomial 1


def program(steps, outputs, n=1, projective=False):
    return {"parameters": ["t"] * n, "projective": projective, "steps": steps, "outputs": outputs}


def certificate(steps, upper=9, proof=COUNT, lower=0, prime=101, point=None, free=()):
    below = {"by": "rank", "prime": prime, "point": point or [2] * len(steps["parameters"])}
    above = {"by": "elementary", "free": list(free), "proof": proof}
    claim, evidence = {"lower": lower, "upper": upper}, {"lower": below, "upper": above}
    rest = {"program": steps, "claim": claim, "evidence": evidence}
    return {"format": 2, "kind": "dimension", "model": "parametrization(['t'])"} | rest


def is_constant(steps, rule, **proof):
    return certificate(steps, 0, {"rule": rule, "prime": 101} | proof)


def kernel(steps, vectors, fields=(), fixed=()):
    rest = {"fields": list(fields), "fixed": list(fixed), "left": False, "vectors": vectors}
    return is_constant(program(*steps), "kernel", point=[0, 1], **rest)


def ranks(steps, entry, vectors, point):
    matrix = {"columns": 1, "rows": [[[0, entry]]], "kernels": [vectors]}
    return is_constant(steps, "ranks", point=point, parts=[0] * len(point), matrices=[matrix])


TURN = program([["constant", 0], ["-", 2, 0]], [1, 3], n=2, projective=True)
HOMOGENEOUS = "a sum, a matrix or the list of outputs is not homogeneous"
FALSE_PROOFS = [
    ("the evidence proves the lower bound {}, not {}", certificate(program(*X), lower=2)),
    ("the evidence proves the upper bound {}, not {}", certificate(program(*X), 0)),
    (HOMOGENEOUS, is_constant(program(*X), "torus", weights=[[1]])),
    (
        HOMOGENEOUS,
        is_constant(
            program([["constant", 1], ["+", 0, 1]], [2, 0], 1, True), "torus", weights=[[1]]
        ),
    ),
    ("a field leaves the span of the map", kernel(SQUARE, [[[0, UNIT]]], [[[0, UNIT]]], [0])),
    ("the fields do not sweep the slice", kernel(SQUARE, [[[0, UNIT]]], [[[0, [[1, 0, 1]]]]], [0])),
    ("a vector is not in the kernel", kernel(X, [[[0, UNIT]]])),
    (
        "an equation does not vanish on the image",
        is_constant(program(*X), "equations", point=[0, 1], equations=[[[1, 0, 1]]]),
    ),
    (
        "an entry of a matrix is not a linear form",
        ranks(TURN, [[1, 0, 2], [1, 1, 2], [-1]], [[[0, UNIT]]], [1, 0, 1]),
    ),
    ("a matrix does not reach its bound at the point", ranks(program(*X), [[1, 0, 1]], [], [0, 1])),
]
GUARDS = [
    (Guard(FILE, "integer(i, 0, length)", "i", "expected an integer"), kernel(X, [[[2, UNIT]]])),
]
UNDEFINED = program([["-", 0, 0], ["^", 1, -1]], [2])
# Without these, the checker would fail in its own arithmetic.
CRASHES = [
    ("{} is not a prime", certificate(program(*SQUARE), prime=8)),
    ("the prime divides a denominator", certificate(program([["constant", "1/101"]], [1]))),
    ("the program divides by zero at the point", certificate(UNDEFINED)),
    (
        "the program inverts a singular matrix at the point",
        certificate(program([["inverse", 0, 0, 0, 0]], [1])),
    ),
]
CASES = [(Check(FILE, message), proof) for message, proof in FALSE_PROOFS] + GUARDS


@pytest.mark.parametrize(("check", "proof"), CASES, ids=[check.message for check, _ in CASES])
def test_only_its_check_rejects_a_false_proof(check, proof):
    with switched_off(check):
        standalone.check(proof)
    assert (
        not proof["claim"]["lower"] <= true_dimension(proof["program"]) <= proof["claim"]["upper"]
    )
    with pytest.raises(standalone.Rejected, match=pattern(check.message)):
        standalone.check(proof)


@pytest.mark.parametrize(("message", "proof"), CRASHES, ids=[message for message, _ in CRASHES])
def test_a_point_where_nothing_is_defined_is_rejected(message, proof):
    with pytest.raises(standalone.Rejected, match=pattern(message)):
        standalone.check(proof)
    with switched_off(Check(FILE, message)), pytest.raises((ValueError, KeyError)):
        standalone.check(proof)


def inside_a_theorem(steps, proof):
    model = "parametrization(['t'])"
    lower = {"by": "minor", "prime": 101, "point": [2], "states": [[0]]}
    upper = {"by": "elementary", "program": steps, "free": [], "proof": proof}
    claim, evidence = {"lower": 0, "upper": 0}, {"lower": lower, "upper": upper}
    return {"format": 2, "kind": "dimension", "model": model, "claim": claim, "evidence": evidence}


CONSTANT = program([["constant", "2"]], [1])
TIE = Check("elementary.py", "the program is not the map of the model")


@pytest.mark.parametrize("proof", [certificate(CONSTANT, 0), inside_a_theorem(CONSTANT, COUNT)])
def test_verify_ties_the_program_to_the_model(proof):
    with unaudited():
        with switched_off(TIE):
            assert ak.verify(proof).upper == 0
        with pytest.raises(ak.CertificateError, match=TIE.message):
            ak.verify(proof)


def test_a_program_may_write_the_map_in_another_way():
    steps = program([["+", 0, 0], ["-", 1, 0]], [2])
    assert ak.verify(certificate(steps, 1, lower=1)).lower == 1


def test_an_undefined_program_is_the_map_of_no_model():
    with pytest.raises(ak.CertificateError, match="divides by zero"):
        ak.verify(inside_a_theorem(UNDEFINED, COUNT))


def test_every_check_has_a_test():
    messages = {message for message, _ in FALSE_PROOFS + CRASHES} | {"the program divides by zero"}
    tested = {Check(FILE, message) for message in messages} | {TIE, Check("elementary.py", "{}")}
    assert tested == {check for check in checks() if check.file in (FILE, "elementary.py")}


@pytest.mark.parametrize(
    "steps",
    [
        [["+", 0, 1], ["^", 2, 2**62]],
        [["constant", 3], ["^", 2, 2**62]],
        [["^", 0, 256], ["^", 2, 256]],
        [["+", 0, 1], *(["*", i, i] for i in range(2, 60))],
        [["inverse", *[0] * 65**2]],
    ],
)
def test_a_costly_certificate_is_refused(steps, monkeypatch):
    monkeypatch.setattr(standalone.Work.__init__, "__defaults__", (10**6,))
    proof = {"rule": "equations", "prime": 101, "point": [1, 1, 1], "equations": []}
    with pytest.raises(standalone.TooLarge):
        standalone.check(certificate(program(steps, [len(steps) + 1], 2), 9, proof))


def test_monomials_do_not_collide_in_a_dict():
    assert len({hash(x) for x in standalone.VARIABLES[::61]}) == len(standalone.VARIABLES[::61])


def test_a_tall_matrix_is_refused():
    proof = ranks(program(*X), [[1, 0, 1]], [], [1, 1])
    proof["evidence"]["upper"]["proof"]["matrices"][0]["rows"] = [[]] * 10**5
    with pytest.raises(standalone.TooLarge):
        standalone.check(proof)


def test_mutations_prove_nothing_false():
    tally = mutations.run(range(1500))
    assert tally["accepted"] > 20 < tally["rejected"]


def test_the_checker_is_one_short_file_of_plain_python(tmp_path):
    source = CliRunner().invoke(main, ["checker"]).output
    assert source == Path(standalone.__file__).read_text() and len(source.splitlines()) <= 700
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    modules = {getattr(n, "module", n.names[0].name).split(".")[0] for n in imports}
    assert modules <= sys.stdlib_module_names
    (script := tmp_path / "check.py").write_text(source)
    path, model = tmp_path / "proof.json", "mixture(grassmannian(2, 6), 2)"
    CliRunner().invoke(main, ["dim", model, "--standalone", "--certificate", str(path)])

    def run(*options):
        command = [sys.executable, "-I", "-S", script, path, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert run().returncode == 0 and run().stdout.startswith("verified: dimension 13,")
    assert "R = (QQ[t_0..t_23]);" in run("--macaulay2").stdout
    false = json.loads(path.read_text()) | {"claim": {"lower": 12, "upper": 12}}
    for text in (json.dumps(false), "", "[" * 10**5, "9" * 10**4, "null"):
        path.write_text(text)
        result = run()
        assert (result.returncode, result.stderr[:9], result.stdout) == (1, "rejected:", "")


@pytest.mark.skipif(not shutil.which("M2"), reason="needs Macaulay2")
def test_macaulay2_reads_the_same_map():
    model, point = ak.sem(3, [(0, 1), (1, 2), (2, 1)], [(0, 2)]), [2, 3, 5, 7, 11, 13, 17]
    text = standalone.macaulay2(ak.dimension(model, standalone=True).certificate["program"])
    at = f"map(QQ, ring numerator F#0, {{{str(point)[1:-1]}}})"
    script = f"{text}\nf = {at}; print toString apply(F, x -> f numerator x / f denominator x)"
    output = subprocess.check_output(["M2", "--silent", "--stop", "-q", "-e", f"{script}; exit 0"])
    assert output.decode().strip("{}\n").split(", ") == list(map(str, model.evaluate(point)))

"""The standalone checker of splittings: a false proof for each check, and the file itself."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest
from check_sites import Check, Guard, checks, pattern, switched_off
from hypothesis import given
from hypothesis import strategies as st
from support import run, slow_dimension

import algkron as ak
from algkron.certificates.rules.splitting import rank as fast_rank
from algkron.certificates.standalone import splitting_checker as standalone

FILE = "splitting_checker.py"
BITS = [[0], [1], [2]]
ONE, TWO = [1, 1, 1], [1, 2, 3]  # points of the 2 × 2 independence model


def certificate(lower, upper, steps, sizes=(2, 2, 2), facets=BITS, r=1, above=None, prime=101):
    mixture = {"sizes": list(sizes), "facets": facets, "components": r}
    below = {"by": "splitting", **mixture, "prime": prime, "steps": steps}
    return {
        "format": 3,
        "kind": "dimension",
        "model": f"mixture(hierarchical({list(sizes)}, {facets}), {r})",
        "claim": {"lower": lower, "upper": upper},
        "evidence": {"lower": below, "upper": above or {"by": "count"}},
    }


def split(sent, then, variable=2, left=1):
    return {"variable": variable, "left": left, "sent": sent, "then": then}


def rank(*points):
    return {"points": [list(points)]}


TRUE = [split([1], [1, None]), rank(TWO)]
RANGE = "expected an integer from {}, and below {}"

FALSE_PROOFS = [
    (Check(FILE, "the evidence proves the lower bound {}, not {}"), certificate(4, 7, TRUE)),
    (Check(FILE, "the evidence proves the upper bound {}, not {}"), certificate(0, 2, TRUE)),
    (
        Check(FILE, "a rank uses more items than there are"),
        certificate(4, 7, [split([1], [1, None]), rank(ONE, TWO)]),
    ),
    (
        Check(FILE, "more items are sent than there are"),
        certificate(4, 7, [split([2], [1, None]), rank(ONE, TWO)]),
    ),
    (
        Check(FILE, "one step is used for two different tables"),
        certificate(6, 7, [split([1], [1, 1]), rank(TWO)]),
    ),
    (
        Check(FILE, "a variable is in no facet"),
        certificate(5, 7, [split([1], [1, 1]), rank(TWO)], facets=[[0], [1]], r=2),
    ),
    (
        Check(FILE, "a face meets both groups"),
        certificate(
            0,
            4,
            [rank([1] * 9)],
            facets=[[0, 1], [2]],
            sizes=(3, 3, 1),
            above={"by": "separation", "left": [0], "right": [1]},
        ),
    ),
    (
        Guard(FILE, "integer(number) <= count", "number <= count", RANGE),
        certificate(4, 7, [split([-1], [None, 1]), rank(ONE, TWO)]),
    ),
]
# FLINT may abort on a composite modulus; the plain elimination would raise.
PRIME = Check(FILE, "{} is not a prime")


@pytest.mark.parametrize(("check", "proof"), FALSE_PROOFS)
def test_one_check_stands_between_a_false_claim_and_its_proof(check, proof):
    truth = slow_dimension(ak.parse_model(proof["model"]))
    assert not proof["claim"]["lower"] <= truth <= proof["claim"]["upper"]
    with switched_off(check):
        assert standalone.check(proof).startswith("dimension")
    with pytest.raises(standalone.Rejected, match=pattern(check.message)):
        standalone.check(proof)
    with pytest.raises(ak.CertificateError):
        ak.verify(proof)


def test_every_check_has_a_test():
    tested = {check for check, _ in FALSE_PROOFS if isinstance(check, Check)}
    assert tested | {PRIME} == {check for check in checks() if check.file == FILE}
    assert standalone.check(certificate(3, 3, TRUE)).startswith("dimension 3, for mixture(")
    with pytest.raises(standalone.Rejected, match=pattern(PRIME.message)):
        standalone.check(certificate(3, 3, TRUE, prime=91))


@pytest.mark.parametrize(
    "proof",
    [
        certificate(0, 7, [split([1], [None, None], left=2)]),
        certificate(0, 7, [split([1], [0, None])]),
        certificate(0, 7, [split([1], [None, None]), rank()]),
        certificate(0, 10**9, [rank()], sizes=(100, 100, 100)),
        certificate(0, 10**9, [rank()], sizes=[2] * 40, facets=[list(range(40))]),
        certificate(0, 7, [rank()], facets=[[0], [1, 1], [2]]),
    ],
)
def test_a_malformed_or_costly_certificate_is_rejected(proof):
    with pytest.raises(standalone.Rejected, match="expected"):
        standalone.check(proof)


@given(st.lists(st.lists(st.integers(0, 4), min_size=5, max_size=5), max_size=7))
def test_the_plain_rank_is_flints(rows):
    assert standalone.rank(rows, 5) == fast_rank(rows, 5)


def test_the_checker_is_one_short_file_of_plain_python(tmp_path):
    path, script = tmp_path / "proof.json", tmp_path / "check.py"
    assert run("dim", "rbm(20, 44938)", "--standalone", "--certificate", path).exit_code == 0
    source = run("checker", path).output
    assert source == Path(standalone.__file__).read_text() and len(source.splitlines()) <= 250
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    modules = {getattr(n, "module", n.names[0].name).split(".")[0] for n in imports}
    assert modules <= sys.stdlib_module_names
    script.write_text(source)

    def check():
        command = [sys.executable, "-I", "-S", script, path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert check().returncode == 0 and check().stdout.startswith("verified: dimension 943718,")
    false = json.loads(path.read_text()) | {"claim": {"lower": 943719, "upper": 943719}}
    for text in (json.dumps(false), "", "[" * 10**5, "9" * 10**4, "null"):
        path.write_text(text)
        result = check()
        assert (result.returncode, result.stderr[:9], result.stdout) == (1, "rejected:", "")


def test_the_command_names_the_checker_that_a_certificate_needs(tmp_path):
    path = tmp_path / "proof.json"
    run("dim", "rbm(3, 1)", "--certificate", path)
    assert run("checker", path).output == run("checker").output
    run("dim", "rbm(3, 1)", "--no-standalone", "--certificate", path)
    refused = run("checker", path)
    assert refused.exit_code == 2 and "algkron verify" in refused.stderr
    assert run("checker", tmp_path / "absent.json").exit_code == 2

"""Every rule has words, with the numbers of its case, and a user's text stays text."""

import json
import pickle
import re
import subprocess

import pytest
from support import ROOT, needs, run

import algkron as ak
from algkron.certificates.checker import KINDS
from algkron.certificates.evidence import CountBounds, LowerBound, UpperBound
from algkron.certificates.standalone.elementary_checker import RULES
from algkron.proofs import bounds, claims, counts, elementary, explain

STORED = sorted((ROOT / "tests" / "stored").glob("certificate-*.json"))
ODD = "mixture(independence({'a$b': 3, 'c_{\\\\input x}%': 3}), 2)"


def test_every_rule_has_words():
    assert {*LowerBound.__subclasses__(), *UpperBound.__subclasses__()} <= set(
        bounds.argument.registry
    )
    assert set(CountBounds.__subclasses__()) <= set(counts._steps.registry)
    assert (claims.STEPS.keys(), elementary._RULES.keys()) == (KINDS.keys(), RULES.keys())


def test_the_samples_use_every_rule_for_a_dimension():
    used = {by for path in STORED for by in re.findall(r'"by": ?"(\w+)"', path.read_text())}
    assert {
        rule.by for rule in [*LowerBound.__subclasses__(), *UpperBound.__subclasses__()]
    } <= used


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_proof_is_numbered_steps_with_the_numbers_of_its_claim(path):
    proof = explain(path)
    labels = re.findall(r"^(\d+)\. ", proof, re.MULTILINE)
    assert labels == [str(k + 1) for k in range(len(proof.steps))] and labels
    for k, step in enumerate(proof.steps, 1):
        assert all(int(earlier) < k for earlier in re.findall(r"[Ss]teps? (\d+)", step))
    claim = json.loads(path.read_text())["claim"]
    for number in (claim.get(name) for name in ("lower", "upper", "size", "generic_rank")):
        assert type(number) is not int or str(number) in " ".join(proof.steps)
    latex = proof.to_latex()
    assert latex.count(r"\item") == len(labels) and latex.count("{") == latex.count("}")
    assert all(ord(c) < 0x100 for c in latex) and "$" not in proof


def test_a_proof_names_its_theorems():
    proof = ak.dimension("rbm(20, 44938)").proof()
    assert "Terracini" in proof and "44939" in proof and "semicontinuous" in proof
    proof = ak.dimension("mixture(independence([3, 3, 3]), 4)", standalone=False).proof()
    assert "Koszul flattening of size 9 × 9" in " ".join(proof.steps)
    assert repr(proof) == str(proof) == pickle.loads(pickle.dumps(proof))
    assert proof._repr_latex_().startswith(r"$\displaystyle \begin{aligned}")


def test_a_false_certificate_has_no_proof():
    certificate = ak.dimension("rbm(3, 1)").certificate | {"claim": {"lower": 8, "upper": 8}}
    with pytest.raises(ak.CertificateError):
        explain(certificate)
    with pytest.raises(ak.InputError, match="no certificate"):
        ak.markov_basis("independence([2, 2])").proof()


def test_names_stay_text():
    proof = ak.dimension(ODD, standalone=False).proof()
    assert "a$b" in proof and r"a\$b" in proof.to_latex()
    assert r"\input" not in proof.to_latex() + proof._repr_latex_()


@needs("pdflatex")
def test_latex_sets_every_proof(tmp_path):
    proofs = [*map(explain, STORED), ak.dimension(ODD).proof()]
    body = "\n\n".join(proof.to_latex() for proof in proofs)
    head = r"\documentclass{article}\usepackage{amssymb}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{head}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_the_command_line(tmp_path):
    model, path = "mixture(independence([3, 3]), 2)", tmp_path / "proof.json"
    proof = ak.dimension(model).proof()
    assert run("dim", model, "--explain", "--certificate", path).output.endswith(f"\n\n{proof}\n")
    assert run("verify", path, "--explain").output.endswith(f"\n\n{proof}\n")
    assert run("verify", path, "--latex").output == f"{proof.to_latex()}\n"
    assert json.loads(run("dim", model, "--explain", "--json").output)["proof"] == proof
    for command in ("secants", "degree", "tropical"):
        assert "\nProof.\n1. " in run(command, model, "--explain").output
    (tmp_path / "t.csv").write_text("A,B,count\na,x,1\na,y,2\nb,x,0\nb,y,3\n")
    assert "polytope" in run("face", tmp_path / "t.csv", "--facets", "[A][B]", "--explain").output

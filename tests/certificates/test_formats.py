"""What earlier formats stored keeps its meaning."""

import json
import shutil

import pytest
from support import ROOT

import algkron as ak
from algkron import check_claims
from algkron.sweeps import read_sweep, verify_sweep

STORED = ROOT / "tests" / "stored"


def test_names_in_a_certificate_of_format_1():
    claim = ak.verify(STORED / "certificate-1-names.json")
    assert claim.model.parameter_names() == ["I", "s3t", "t", "t²"]
    assert ak.parse_model(repr(claim.model)).parameter_count == claim.lower == 4


def test_names_in_claims():
    verdicts = check_claims(STORED / "claims-1-names.toml")
    assert [(v.status, v.dimension) for v in verdicts] == [("proved", 4), ("proved", 3)]
    assert all("format 1 reads it as" in repr(verdict) for verdict in verdicts)
    verdicts = check_claims(STORED / "claims-2.toml")
    assert [(v.status, v.reason) for v in verdicts] == [("proved", "")] * 2


def test_formulas_that_format_1_could_not_read_are_read_as_today(tmp_path):
    claim = "[[claim]]\nmodel = \"parametrization(['2t', '{}'])\"\ndimension = 1\n"
    (tmp_path / "c").write_text(claim.format("t²"), encoding="utf-8")
    assert check_claims(tmp_path / "c")[0].status == "proved"
    (tmp_path / "c").write_text(claim.format("I*t"), encoding="utf-8")
    with pytest.raises(ak.InputError, match="imaginary"):
        check_claims(tmp_path / "c")


def test_a_sweep_of_format_1_resumes_in_its_own_reading(tmp_path):
    path = shutil.copy(STORED / "sweep-1-names.jsonl", tmp_path / "s")
    (stored,) = read_sweep(path)
    rows = ak.sweep("parametrization(['t', 'I*t', 't²', f])", {"f": ["s3t", "t*I^2"]}, path)
    assert rows[0] == stored and [(row["format"], row["value"]) for row in rows] == [(3, 4), (3, 3)]
    assert ak.parse_model(stored["model"], stored["format"]).parameter_count == 4


def test_a_sweep_of_format_2():
    rows = read_sweep(STORED / "sweep-2.jsonl")
    assert rows.variables == ["n"]
    assert [(row["value"], row["fiber_dimension"]) for row in rows] == [(4, 3), (4, 3)]


@pytest.mark.parametrize(
    ("start", "status"), [("format = 1", "proved"), ("format = 2", "refuted"), ("", "undecided")]
)
def test_a_stated_format_settles_a_name(tmp_path, start, status):
    claim = "[[claim]]\nmodel = \"parametrization(['t', 't²'])\"\ndimension = 2"
    (tmp_path / "c").write_text(f"{start}\n{claim}", encoding="utf-8")
    assert check_claims(tmp_path / "c")[0].status == status


def test_gaussian_claims_keep_their_numbering(tmp_path):
    for name, note in ("claims-2-gaussian.toml", "number the nodes from 0"), ("claims-3.toml", ""):
        verdicts = check_claims(STORED / name)
        assert {verdict.status for verdict in verdicts} == {"proved"}
        assert all(note in v.reason for v in verdicts if v.quantity == "equation")
    text = "[[claim]]\nmodel = 'gaussian_graphical([(1, 2), (2, 3), (2, 4)])'\nequation = '{}'"
    for equation, status in ("p02*p11 - p01*p12", "proved"), ("p13*p22 - p12*p23", "undecided"):
        (tmp_path / "c").write_text(text.format(equation))
        assert check_claims(tmp_path / "c")[0].status == status


def test_a_mixture_of_formulas_keeps_its_weights():
    assert ak.verify(STORED / "certificate-2-weights.json").model.parameter_count == 5
    assert ak.verify(STORED / "certificate-3-weights.json").model.parameter_count == 4


@pytest.mark.parametrize("name", ["2-gauge", "2-weights", "2-gaussian", "3"])
def test_stored_sweeps_verify(name):
    assert all(verify_sweep(STORED / f"sweep-{name}.jsonl"))


NAMES = "parametrization(['t', 'I*t', 't²', f])"


def test_resuming_converts_the_file_once_and_keeps_its_reading(tmp_path):
    path = shutil.copy(STORED / "sweep-1-names.jsonl", tmp_path / "s")
    before = read_sweep(path)
    ak.sweep(NAMES, {"f": ["s3t"]}, path)
    assert [json.loads(line) for line in path.read_text().splitlines()] == before
    assert [row["value"] for row in ak.sweep(NAMES, {"f": ["s3t", "t*I^2"]}, path)] == [4, 3]


def test_an_interrupted_conversion_loses_nothing(tmp_path, monkeypatch):
    path = shutil.copy(STORED / "sweep-1.jsonl", tmp_path / "s")

    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ak.sweep("rbm(n, m)", {"n": [3], "m": [0, 1]}, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == (STORED / "sweep-1.jsonl").read_bytes()


@pytest.mark.parametrize("path", sorted(STORED.glob("sweep-*")), ids=lambda path: path.name)
def test_conversion_changes_only_the_text_of_models(path):
    stored = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for old, new in zip(stored, read_sweep(path), strict=True):
        assert ak.parse_model(new["model"]) == ak.parse_model(old["model"], old["format"])
        assert new == old | {"format": 3, "sweep": new["sweep"], "model": new["model"]}

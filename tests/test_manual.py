"""The shell and TOML examples, links and limits in the manual. Its Python runs as doctests."""

import json
import re
import shlex
import shutil
import tomllib

import pytest
from support import ROOT, run

from algkron import __version__, limits
from algkron.base import extras

PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES[1:] if blocks(p, "(?:sh|toml)")], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    """The README's two commands are run by `.ci/run`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    (tmp_path / "problem.mat").write_text("2 4\n1 1 1 1\n0 1 2 3\n")
    (tmp_path / "problem.lat").write_text("2 4\n1 -2 1 0\n0 1 -2 1\n")
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line.split(" > ")[0])[1:] for line in lines if line.startswith("algkron ")
    ]
    for number, block in enumerate(blocks(page, "toml")):
        (tmp_path / f"{number}.toml").write_text(block, encoding="utf-8")
        commands.append(["check", f"{number}.toml", "--strict"])
    assert commands
    assert [run(*command).exit_code for command in commands] == [0] * len(commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"[\w`]\]\(([\w./#-]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                heading.lower().replace(" ", "-").replace("'", "") for heading in headings
            ], target


def test_the_release_has_one_number_and_the_extras_their_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for extra, package in extras.PACKAGES.items():
        assert project["optional-dependencies"][extra][0].startswith(f"{package}>=")
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert run("--version").stdout.split()[-1] == __version__


def test_the_table_of_limits():
    rows = re.findall(
        r"\| `(\w+)` \| ([\d,]+) \|", (ROOT / "docs" / "limits.md").read_text("utf-8")
    )
    assert {name: int(value.replace(",", "")) for name, value in rows} == dict(limits.DEFAULTS)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.name)
def test_notebooks_are_stored_with_their_pictures(path):
    outputs = [
        o for cell in json.loads(path.read_bytes())["cells"] for o in cell.get("outputs", [])
    ]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert (path.parent / "solutions" / path.name).exists()
    assert "error" not in {output["output_type"] for output in outputs}

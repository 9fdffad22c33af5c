"""The compile cache, forks, quotas and output files: nothing is lost, and nothing hangs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run

import algkron
from algkron.base.cores import quotas
from algkron.sweeps import processes

CALLER = """
from algkron.base.compiling import compiled
from algkron.kernel.callee import constant

@compiled
def caller():
    return constant()
"""
CALLEE = (
    "from algkron.base.compiling import compiled\n\n@compiled\ndef constant():\n    return {}\n"
)


def python(script, **options):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, text=True, timeout=120, **options).strip()


@pytest.mark.slow
def test_the_compile_cache_follows_the_source_and_survives_damage(tmp_path):
    package = tmp_path / "algkron"
    shutil.copytree(Path(algkron.__file__).parent, package, ignore=shutil.ignore_patterns("__py*"))
    (package / "kernel").mkdir()
    (package / "kernel" / "caller.py").write_text(CALLER)
    script = (
        "from algkron.kernel.caller import caller as f; print(f(), len(f.outer.stats.cache_hits))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": ""}

    def call():
        return python(script, cwd=tmp_path, env=environment)

    (package / "kernel" / "callee.py").write_text(CALLEE.format(1))
    assert [call(), call()] == ["1 0", "1 1"]
    (package / "kernel" / "callee.py").write_text(CALLEE.format(22))
    assert call() == "22 0"
    stored = list((tmp_path / "cache").rglob("*.nbc"))
    for path in stored:
        path.write_bytes(path.read_bytes()[:100])
    assert [call(), call()] == ["22 0", "22 1"]
    for path in stored:  # Now nothing can be read or written there.
        path.unlink()
        path.mkdir()
    assert call() == "22 0"


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_child_can_use_the_solvers():
    script = """
import multiprocessing, highspy, PyNormaliz, algkron as ak
def job(_):
    face = ak.facial_set(ak.interaction([3] * 3, 2), [0, 1, 0] * 9)
    bounds = ak.cell_bounds(ak.interaction([3] * 3, 2), range(27), (0, 0, 0))
    return face.size, bounds.upper, len(ak.facets("interaction([2, 3, 3], 2)"))
solver = highspy.Highs()
solver.setOptionValue("output_flag", False)
solver.setOptionValue("threads", 4)
solver.run()
PyNormaliz.NmzSetNumberOfNormalizThreads(4)
first = job(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(job, [0]).get(60) == [first])
"""
    assert python(script) == "True"


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"cpu.max": "150000 100000"}, {2}),
        ({"cpu.max": "max 100000"}, set()),
        ({"jobs/cpu.max": "300000 100000"}, {3}),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, {1}),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, set()),
    ],
)
def test_the_quota_of_a_container(tmp_path, contents, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in contents.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/jobs/7\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert set(quotas(tmp_path)) == expected


def test_a_workers_protocol_is_its_own():
    """A job prints as FLINT does, reads standard input, and waits as for the compiler."""
    script = """
import os, time
from algkron import progress
from algkron.sweeps import worker
def work(job, output):
    os.write(1, b"Flint exception\\n")
    progress.pause(True)
    time.sleep(1.5)
    progress.pause(False)
    return {"status": "proved", "input": os.read(0, 1).decode()}
worker._work = work
worker.main()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-c", script], text=True, **pipes)
    child.stdout.readline()
    processes.stop("earlier")
    processes._idle.append(child)
    assert processes.run_case({}, 1, "this") == {"status": "proved", "input": ""}
    processes.stop("this")


def test_no_command_overwrites_its_input(tmp_path):
    data = shutil.copy(ROOT / "data" / "titanic.csv", tmp_path / "t.csv")
    (tmp_path / "link.csv").symlink_to(data)
    (matrix := tmp_path / "p.mat").write_text("1 2\n1 1\n")
    before = data.read_bytes(), matrix.read_bytes()
    for command in [
        ["fit", data, "--facets", "[Sex][Age]", "--out", data],
        ["fit", data, "--facets", "[Sex][Age]", "--out", tmp_path / "link.csv"],
        ["face", data, "--facets", "[Sex][Age]", "--certificate", data],
        ["markov", tmp_path / "p", "--format", "4ti2", "--out", matrix],
    ]:
        result = run(*command)
        assert (result.exit_code, "it is an input" in result.output) == (2, True)
    assert (data.read_bytes(), matrix.read_bytes()) == before
    result = run("fit", data, "--facets", "[Sex][Age]", "--out", tmp_path / "x.xlsx")
    assert (result.exit_code, (tmp_path / "x.xlsx").exists()) == (2, False)


@pytest.mark.skipif(sys.platform != "linux", reason="it names a device")
def test_output_to_a_redirected_device(tmp_path):
    command = [sys.executable, "-m", "algkron", "fit", ROOT / "data" / "titanic.csv"]
    command += ["--facets", "[Sex][Age]", "--out", "/dev/stdout"]
    with open(tmp_path / "log", "w") as log:
        subprocess.run(command, stdout=log, check=True)
    text = (tmp_path / "log").read_text(encoding="utf-8")
    assert text.startswith("estimate") and "Sex,Age,observed,fitted,residual" in text

"""Whole programs: their exit, their forks, and what their environment asks of them."""

import os
import subprocess
import sys

import pytest

import dynaclust as dc

START = """
import multiprocessing, os, sys, threading, time
import numpy as np

random = np.random.default_rng(0)
def blobs(rows, columns=2):
    return random.normal(size=(rows, columns)) + 9 * random.integers(3, size=(rows, 1))

def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0, child.exitcode
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's own interfaces")


@pytest.fixture
def run(tmp_path):
    def run(program, **environment):
        done = subprocess.run(
            [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_the_program_may_end_while_daemon_threads_fit(run):
    run("""
import dynaclust as dc
narrow, wide = blobs(300_000), blobs(3000, 20)
field = dc.NeuralField(dc.GaussianMinusConstant(1, 0.1), cell=0.1)
def again_and_again(work, begun):
    while True:
        work()
        begun.set()
for work in [
    lambda: dc.FieldClustering().fit(narrow),
    lambda: dc.FieldClustering().fit(wide),
    lambda: dc.SpikingClustering().fit(wide[:, :2]),
    lambda: field.evolve(narrow[:100], 0.05),
]:
    begun = threading.Event()
    threading.Thread(target=again_and_again, args=(work, begun), daemon=True).start()
    begun.wait()
""")


def test_a_thread_may_fit_after_the_main_one_has_ended(run):
    assert (
        run("""
import dynaclust as dc
model, X = dc.FieldClustering(), blobs(3000, 5)
expected = model.fit_predict(X)
def late():
    threading.main_thread().join()
    print((model.fit_predict(X) == expected).all())
threading.Thread(target=late).start()
""")
        == "True\n"
    )


@on_linux
@pytest.mark.skipif("Clang" in dc.build_info()["compiler"], reason="calls GCC's OpenMP")
@pytest.mark.skipif(not dc.build_info()["openmp"], reason="needs OpenMP")
@pytest.mark.parametrize("first", ["import dynaclust", ""])
def test_a_child_fits_after_another_library_has_started_openmp(first, run):
    program = f"""
import ctypes
{first}
ctypes.CDLL("libgomp.so.1").GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
def fit(generations=2):
    import dynaclust as dc
    X = blobs(300_000)
    labels = [dc.FieldClustering(n_jobs=jobs).fit_predict(X) for jobs in (2, 1)]
    assert labels[0].max() == 2 and (labels[0] == labels[1]).all()
    if generations > 1:
        in_child(lambda: fit(1))
in_child(fit)
"""
    run(program, OMP_NUM_THREADS="2")


@pytest.mark.posix
def test_a_child_reads_and_fits_after_polars_has_started_its_threads(run):
    run("""
import pytest, dynaclust as dc
np.savetxt("t.csv", blobs(5000), delimiter=",", header="x,y", comments="")
np.savetxt("d.csv", 1 - np.eye(5), delimiter=",")
table = dc.read_table("t.csv")
model = dc.FieldClustering().fit(table)
def work():
    for frame in (table, dc.read_table("t.csv"), dc.read_table("t.csv", ["x", "y"])):
        again = dc.FieldClustering().fit(frame)
        assert (again.labels_ == model.labels_).all()
        assert list(again.feature_names_in_) == ["x", "y"]
        assert (model.predict(frame) == model.labels_).all()
    assert again.summary().height == 3
    assert dc.SpikingClustering().fit(table).n_clusters_ == 3
    assert (dc.read_distances("d.csv").matrix == 1 - np.eye(5)).all()
    with pytest.raises(ValueError, match="'z'"):
        dc.read_table("t.csv", "z")
in_child(work)
""")


@on_linux
def test_binding_openmp_s_threads_costs_no_core(run):
    program = """
import dynaclust as dc
from dynaclust.base.runtime import Job, in_order
pinned = os.sched_getaffinity(0)
cores = set().union(*in_order(os.sched_getaffinity, [0] * 4, Job()))
assert os.sched_getaffinity(0) == pinned
print(dc.build_info()["threads"], sorted(cores))
"""
    assert run(program, OMP_PROC_BIND="true") == run(program, OMP_PROC_BIND="false")


@pytest.mark.parametrize("backend", ["svg", "no_such", "module://matplotlib_inline.backend_inline"])
def test_a_figure_is_written_whatever_backend_is_handed_down(backend, run, tmp_path):
    program = f"""
from dynaclust.cli import main
np.save("t.npy", blobs(300))
assert main("cluster t.npy -q -o o.csv --plot p.png".split()) == 0
assert os.environ["MPLBACKEND"] == {backend!r}
if {backend == "svg"}:
    assert sys.modules["matplotlib"].get_backend() == "svg"
"""
    run(program, MPLBACKEND=backend)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")

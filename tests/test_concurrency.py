"""Fits beside other fits, after fork, and under threadpoolctl's limits."""

import multiprocessing
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info, threadpool_limits

import dynaclust as dc
from dynaclust.base.runtime import one_blas_thread
from saved_models import new_rows, stored

# The estimator, rows and columns. Each is large enough to be split among threads.
CASES = {
    "grid": ("FieldClustering", 100_000, 2),
    "grid in three dimensions": ("FieldClustering", 20_000, 3),
    "graph": ("FieldClustering", 2500, 80),
    "spiking, narrow": ("SpikingClustering", 3000, 2),
    "spiking, wide": ("SpikingClustering", 1500, 80),
    "second order, narrow": ("SecondOrderClustering", 3000, 2),
    "second order, wide": ("SecondOrderClustering", 1500, 80),
}


@pytest.fixture(params=CASES)
def case(request):
    return request.param


def blobs(case, seed=0):
    _, rows, columns = CASES[case]
    return make_blobs(rows, centers=20 * np.eye(3, columns), random_state=seed)


def fitted(case, seed=0):
    return getattr(dc, CASES[case][0])().fit(blobs(case, seed)[0])


def library_threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}


def test_fits_on_threads_equal_fits_in_turn(case):
    in_turn = [fitted(case, seed).labels_ for seed in range(2)]
    assert adjusted_rand_score(blobs(case)[1], in_turn[0]) > 0.99
    before = library_threads()
    with ThreadPoolExecutor(4) as pool:
        at_once = list(pool.map(lambda seed: fitted(case, seed).labels_, [0, 1, 0, 1]))
    np.testing.assert_array_equal(at_once, in_turn * 2)
    assert library_threads() == before


def test_threads_that_hold_blas_to_one_thread_leave_it_as_it_was():
    def hold(seconds):
        with one_blas_thread():
            time.sleep(seconds)

    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = library_threads()
        list(pool.map(hold, [0.1, 0.2]))
        assert library_threads() == before


def test_threads_can_share_a_model(case):
    model, (new, _) = fitted(case), blobs(case, seed=1)
    with ThreadPoolExecutor(4) as pool:
        at_once = list(pool.map(model.predict, [new] * 4))
    np.testing.assert_array_equal(at_once, [fitted(case).predict(new)] * 4)


@pytest.mark.parametrize("name", ["grid", "exhaustive", "cells", "sketch", "graph-sparse"])
def test_threads_can_share_a_model_that_was_just_loaded(name, tmp_path):
    (path := tmp_path / "a.model").write_bytes(stored(name, 2))
    new = new_rows(name)
    expected = dc.load(path).predict_proba(new)
    for _ in range(3):
        with ThreadPoolExecutor(4) as pool:
            at_once = list(pool.map(dc.load(path).predict_proba, [new] * 4))
        np.testing.assert_array_equal(at_once, [expected] * 4)


@pytest.mark.parametrize("case", ["grid", "graph"])
def test_threads_can_add_batches_while_others_look(case):
    X, model = blobs(case)[0], dc.FieldClustering(noise=False)

    def add(number, batch):
        model.partial_fit(batch)
        if number % 40 == 5:
            assert len(pickle.loads(pickle.dumps(model)).predict(batch)) == len(batch)
            assert len(model.labels_) == len(batch)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(100), np.array_split(X, 100)))
    assert model.summary()["size"].sum() == len(X)
    np.testing.assert_array_equal(model.predict(X), dc.FieldClustering(noise=False).fit_predict(X))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.posix
def test_child_and_parent_both_fit_after_fork(case):
    labels = fitted(case).labels_
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(fitted, [case])
        np.testing.assert_array_equal(fitted(case).labels_, labels)
        np.testing.assert_array_equal(in_child.get(120).labels_, labels)


# In a process of its own, since a limit reaches only the libraries that are already loaded.
LIMITED = """
import os, threading
import numpy as np
from threadpoolctl import threadpool_limits
import dynaclust as dc

def threads():
    return set(os.listdir("/proc/self/task"))

with threadpool_limits(1):
    assert dc.build_info()["threads"] == 1

from test_concurrency import CASES, fitted
import faiss

idle, most_workers = threads(), 0
start = threading.Thread.start
def counted_start(thread):
    global most_workers
    start(thread)
    most_workers = max(most_workers, threading.active_count() - 1)
    idle.add(str(thread.native_id))
threading.Thread.start = counted_start

with threadpool_limits(1):
    for case in CASES:
        fitted(case)
        assert most_workers <= 1 and threads() <= idle, case
"""


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads through /proc")
@pytest.mark.skipif(not dc.build_info()["openmp"], reason="threadpoolctl limits only OpenMP")
def test_threadpoolctls_limit_is_obeyed():
    subprocess.run([sys.executable, "-c", LIMITED], cwd=Path(__file__).parent, check=True)

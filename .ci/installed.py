"""Check an installed dynaclust: its files, its build, and each method beside scikit-learn."""

import argparse
import multiprocessing
import sys
from pathlib import Path

import joblib
import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info, threadpool_limits

import dynaclust as dc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("labelled", help="the clustered output of `dynaclust example`")
parser.add_argument("--no-openmp", action="store_true")
parser.add_argument("--own-openmp", action="store_true")
parser.add_argument("--two-llvm-runtimes", action="store_true")
parser.add_argument("--no-fork", action="store_true", help="QEMU fails on threads after a fork")
parser.add_argument("--compiler", default="")
expected = parser.parse_args()

package, build = Path(dc.__file__).parent, dc.build_info()
assert package.is_relative_to(sys.prefix), package
stubs = (Path(__file__).parents[1] / "python" / "dynaclust" / "_core").glob("*.pyi")
assert {stub.name for stub in stubs} == {stub.name for stub in package.glob("_core/*.pyi")}
assert (package / "py.typed").exists()
assert build["openmp"] == (sys.platform == "linux" and not expected.no_openmp), build
assert build["threads"] > 1 or joblib.cpu_count() == 1, build
assert expected.compiler in build["compiler"], build
assert pl.read_csv(expected.labelled)["cluster"].max() == 5


def cluster_in_every_way():
    for rows, columns in (50_000, 2), (2000, 40):
        X, truth = make_blobs(rows, centers=20 * np.eye(3, columns), random_state=0)
        for estimator in dc.FieldClustering, dc.SpikingClustering, dc.SecondOrderClustering:
            assert adjusted_rand_score(truth, estimator().fit_predict(X)) > 0.99, estimator


X, truth = make_blobs(50_000, centers=20 * np.eye(3), random_state=0)
for _ in range(2):
    assert adjusted_rand_score(truth, KMeans(3, random_state=0).fit_predict(X)) > 0.99
    cluster_in_every_way()
if build["openmp"]:
    with threadpool_limits(1):
        assert dc.build_info()["threads"] == 1
if build["openmp"] and not expected.no_fork:
    with multiprocessing.get_context("fork").Pool(1) as child:
        child.apply_async(cluster_in_every_way).get(300)

pools = [Path(pool["filepath"]) for pool in threadpool_info() if pool["user_api"] == "openmp"]
if expected.own_openmp:
    assert {"dynaclust.libs", "scikit_learn.libs"} <= {pool.parent.name for pool in pools}, pools
if expected.two_llvm_runtimes:
    assert sum(b"KMP_DUPLICATE_LIB_OK" in pool.read_bytes() for pool in pools) > 1, pools
print(build, *(f"{pool.parent.name}/{pool.name}" for pool in pools))

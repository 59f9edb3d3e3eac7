"""Fitting the method that a command chose: in memory, in passes, or on a sample."""

import re
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import dynaclust
from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.runtime import Job
from dynaclust.cli.files import say
from dynaclust.data.rows.spool import Spool
from dynaclust.data.scaling import Scaling
from dynaclust.files import limits
from dynaclust.methods.dispatch import fit_field, suits_grid
from dynaclust.methods.options import FieldOptions

ESTIMATORS = {
    "field": "FieldClustering",
    "spiking": "SpikingClustering",
    "second-order": "SecondOrderClustering",
}


def parameters(chosen: Namespace) -> dict[str, Any]:
    """The command's options as the estimator's parameters."""
    settings = {
        "n_clusters": chosen.clusters,
        "noise": not chosen.no_noise,
        "metric": chosen.metric,
        "metric_params": None if chosen.p is None else {"p": chosen.p},
        "random_state": chosen.seed,
    }
    if chosen.method == "field":
        settings["bandwidth"] = chosen.bandwidth or "auto"
        settings["min_cluster_size"] = chosen.min_cluster_size or "auto"
    return settings


def fit_table(
    chosen: Namespace, numbers: Spool, scaling: Scaling, job: Job
) -> tuple[Any, Integers | None]:
    """The fitted state, and the rows' labels if they were all in memory."""
    width = len(scaling.columns)
    size = numbers.rows * width * numbers.dtype.itemsize
    options = FieldOptions(**parameters(chosen))
    on_grid = chosen.method == "field" and suits_grid(width, options)
    if on_grid and size > limits.SPOOL_BYTES:
        return _fit_in_passes(numbers, scaling, options, job), None
    if on_grid or (size <= limits.WHOLE_FIT_BYTES and numbers.rows <= limits.WHOLE_FIT_ROWS):
        state = fit_rows(chosen, scaling.apply(numbers.read()), job)
        return state, state.labels()

    from dynaclust.data.rows.limits import sample_rows

    wanted = sample_rows(width)
    say(chosen, f"Fitting a sample of up to {wanted:,} rows, which then labels the rest.")
    if chosen.method == "field":
        return _fit_in_passes(numbers, scaling, options, job), None
    return fit_rows(chosen, scaling.apply(numbers.sample(wanted * width)[0]), job), None


def fit_rows(chosen: Namespace, rows: Floats, job: Job) -> Any:
    with _in_the_command_s_words():
        if chosen.method == "field":
            return fit_field(rows, None, FieldOptions(**parameters(chosen)), job)
        job.stage("clustering")
        estimator = getattr(dynaclust, ESTIMATORS[chosen.method])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*rows hold NaN")  # The labelling reports these.
            return estimator(**parameters(chosen), n_jobs=chosen.jobs).fit(rows).model_


def _fit_in_passes(numbers: Spool, scaling: Scaling, options: FieldOptions, job: Job) -> Any:
    from dynaclust.methods.streaming import fit_chunks

    passes = count(1)

    def read() -> Iterator[Floats]:
        job.stage(f"clustering, pass {next(passes)}", numbers.rows)
        for rows in numbers:
            yield scaling.apply(rows)
            job.advance(len(rows))
        job.stage("clustering")

    with _in_the_command_s_words():
        return fit_chunks(read, len(scaling.columns), options, job)


@contextmanager
def _in_the_command_s_words() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        message = re.sub(r"\bn_clusters[= ]?", "--clusters ", str(error))
        raise ValueError(re.sub(r"\bmin_cluster_size=?", "--min-cluster-size ", message)) from None

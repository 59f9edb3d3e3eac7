"""`dynaclust cluster`."""

import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from dynaclust.base.atomic import names_a_folder
from dynaclust.base.report import print_clusters
from dynaclust.base.runtime import Job, running
from dynaclust.cli.failures import FAULTS, show_error
from dynaclust.cli.files import check_outputs, say
from dynaclust.cli.fitting import ESTIMATORS, fit, parameters
from dynaclust.cli.labelling import Labelling, added_columns, added_names
from dynaclust.cli.preparing import prepare
from dynaclust.cli.several import for_each_file, open_tables, pooled, stacked
from dynaclust.cli.showing import show
from dynaclust.cli.summary import Moments, summary_destination, summary_of, write_summary
from dynaclust.data.metrics import Metric
from dynaclust.data.rows.source import ArrayRows
from dynaclust.data.rows.spool import SpooledRows
from dynaclust.data.scaling import Scaling, transform_named
from dynaclust.files.arrays import Arrays
from dynaclust.files.distances import read_distances
from dynaclust.files.names import listed, unique_names
from dynaclust.files.writing import Destination, write_labelled
from dynaclust.model.fitted import Model

_COUNTED_FILES = 6  # More would not fit on a line.


def run(chosen: Namespace) -> None:
    Metric.named(chosen.metric, parameters(chosen)["metric_params"])
    transform_named(chosen.transform or "none")
    is_several = len(chosen.files) > 1 or chosen.pool
    if not (is_several and names_a_folder(chosen.output)):
        if is_several and not chosen.pool:
            raise ValueError("several files need -o FOLDER/, or --pool to be fitted together")
        _check(chosen, [chosen])
        _fit_together(chosen, [Destination.named(chosen.output)])
        return
    with _made(Path(chosen.output)):
        each = for_each_file(chosen)
        _check(chosen, each)
        if chosen.pool:
            _fit_together(chosen, [Destination.named(own.output) for own in each])
        else:
            _fit_one_by_one(chosen, each)


def _check(chosen: Namespace, each: Sequence[Namespace]) -> None:
    if len({Path(name).resolve() for name in chosen.files}) < len(chosen.files):
        raise ValueError("a file is named twice")
    check_outputs(each, chosen.files)
    homes = {Path(name).resolve().parent for name in chosen.files}
    # The user did not choose these names, and a file among the inputs may be data too.
    for output in (Path(own.output) for own in each if own is not chosen):
        if output.exists() and output.resolve().parent in homes:
            raise ValueError(f"{output} is there already, beside the inputs; name another folder")
    if chosen.summary:
        summary_destination(chosen.summary)
    if chosen.report:
        from dynaclust.views.page import require_plotly

        require_plotly()


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """A new folder is removed again if nothing was written to it."""
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        yield
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _fit_together(chosen: Namespace, destinations: Sequence[Destination]) -> None:
    summary = _cluster(chosen, destinations)
    if chosen.summary:
        write_summary(summary, chosen.summary)


def _fit_one_by_one(chosen: Namespace, each: Sequence[Namespace]) -> None:
    summaries, failed = [], []
    for own in each:
        name = own.files[0]
        say(chosen, f"== {name}")
        with warnings.catch_warnings(record=True) as warned:
            try:
                summary = _cluster(own, [Destination.named(own.output)])
                summary.columns = unique_names(["file", *summary.columns])[1:]
                summaries.append(summary.select(pl.repeat(name, pl.len()).alias("file"), pl.all()))
            except FAULTS as error:
                show_error(error, name)
                failed.append(name)
        for warning in warned:
            warnings.warn(f"{name}: {warning.message}", stacklevel=1)
    if chosen.summary and summaries:
        write_summary(pl.concat(summaries, how="diagonal_relaxed"), chosen.summary)
    if failed:
        raise ValueError(f"{len(failed)} of {len(each)} files failed: {listed(failed)}")


def _cluster(chosen: Namespace, destinations: Sequence[Destination]) -> pl.DataFrame:
    """One fit, written to one destination or to one for each file. Returns its summary."""
    with running(chosen.jobs, not chosen.quiet) as job:
        if chosen.distances:
            state, moments = _cluster_distances(chosen, destinations[0], job)
            centres, counts = {}, {}
        else:
            state, labelling = _cluster_tables(chosen, destinations, job)
            moments, centres = labelling.moments, labelling.centres()
            counts = labelling.counts if chosen.pool else {}
    if not chosen.quiet:
        shown = {listed([name]): sizes.astype(float) for name, sizes in counts.items()}
        shown = shown if len(shown) <= _COUNTED_FILES else {}
        print_clusters(moments.sizes, centres | state.quality() | shown)
    if len(counts) > _COUNTED_FILES and not chosen.summary:
        say(chosen, "--summary counts each cluster in each file.")
    return summary_of(state, moments, counts) if chosen.summary else pl.DataFrame()


def _cluster_tables(
    chosen: Namespace, destinations: Sequence[Destination], job: Job
) -> tuple[Model, Labelling]:
    with open_tables(chosen, job) as tables, pooled(tables) as whole:
        whole, scaling = prepare(chosen, whole, tables)
        if chosen.outlines and len(whole.columns) != 2:
            raise ValueError(f"--outlines needs two --columns, not {len(whole.columns)}")
        if chosen.pool and not names_a_folder(chosen.output):
            outputs = [(stacked(tables, whole), tables)]
        else:
            outputs = [(table, {name: table}) for name, table in tables.items()]
        for destination, (table, _) in zip(destinations, outputs, strict=True):
            destination.check(table.source, table.numbers.rows, len(added_names(chosen)))
        state, holds_rows = fit(chosen, SpooledRows(whole.numbers, scaling), job)
        labelling = Labelling(chosen, whole, scaling, state, job, holds_rows)
        _save(chosen, state, scaling)
        if chosen.plot:
            labelling.plot(chosen.plot, with_method=True)
        if chosen.outlines or chosen.report:
            show(chosen, whole, tables, scaling, state, holds_rows, job)
        for destination, (table, parts) in zip(destinations, outputs, strict=True):
            labelling.write(destination, table, parts)
    return state, labelling


def _cluster_distances(
    chosen: Namespace, destination: Destination, job: Job
) -> tuple[Model, Moments]:
    job.stage("reading")
    layout = {name: getattr(chosen, name) for name in ("separator", "decimal", "encoding", "sheet")}
    distances = read_distances(chosen.files[0], **layout)
    items = Arrays(["name"], lambda: [np.array(distances.names)])
    destination.check(items, len(distances), len(added_names(chosen)))
    say(chosen, f"Using the distances among {len(distances):,} items.")
    state, _ = fit(chosen, ArrayRows(distances.matrix), job)
    labels = state.labels()
    _save(chosen, state, Scaling(tuple(unique_names(distances.names))))
    if chosen.plot:
        from dynaclust.plot.overview import save_map

        save_map(Path(chosen.plot), distances.matrix, labels, state)
    write_labelled(items, [added_columns(chosen, state)], destination, job)
    moments = Moments(state.n_clusters, [])
    moments.add(labels, distances.matrix)
    return state, moments


def _save(chosen: Namespace, state: Model, scaling: Scaling) -> None:
    if chosen.save:
        from dynaclust.model.saving.archive import SavedModel, write_model

        name, width = ESTIMATORS[chosen.method], len(scaling.columns)
        write_model(SavedModel(name, parameters(chosen), state, width, scaling), chosen.save)

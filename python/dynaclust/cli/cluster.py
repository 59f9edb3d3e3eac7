"""`dynaclust cluster`."""

import re
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import dynaclust
from dynaclust.cli.files import check_outputs, layout_options, say
from dynaclust.cli.labelling import Labelling
from dynaclust.fit import fit_field
from dynaclust.io import names as meaning
from dynaclust.io.distances import ItemNames, read_distances
from dynaclust.io.scaling import Scaling, choose_scaling
from dynaclust.io.table import Table, open_table
from dynaclust.io.writing import Destination, write_labelled
from dynaclust.metrics import Metric
from dynaclust.options import FieldOptions
from dynaclust.report import Tally, print_clusters, quality_column
from dynaclust.runtime import Job, running

_ESTIMATORS = {
    "field": "FieldClustering",
    "spiking": "SpikingClustering",
    "second-order": "SecondOrderClustering",
}


def run(chosen: Namespace) -> None:
    check_outputs(chosen, [chosen.file])
    destination = Destination.named(chosen.output)
    Metric.named(chosen.metric, _parameters(chosen)["metric_params"])
    with running(chosen.jobs, not chosen.quiet) as job:
        cluster = _cluster_distances if chosen.distances else _cluster_table
        tally, details = cluster(chosen, destination, job)
    if not chosen.quiet:
        print_clusters(tally, details)


def _cluster_table(chosen: Namespace, destination: Destination, job: Job) -> tuple[Tally, Any]:
    with open_table(chosen.file, layout_options(chosen, chosen.columns or ()), job) as table:
        destination.check_room(table.numbers.rows, len(table.source.header))
        if not chosen.columns and _is_distance_matrix(table):
            raise ValueError(
                f"{chosen.file} looks like a matrix of distances; say --distances, or name the "
                "--columns to cluster it as a table"
            )
        if chosen.metric == "haversine":
            table = _latitude_first(table)
        scaling, note = choose_scaling(chosen.scale, table.columns, table.numbers, chosen.metric)
        say(chosen, *table.notes, note)
        state = _fit(chosen, scaling.apply(table.numbers.read()), job)
        labelling = Labelling(table, scaling, state, job, state.labels())
        _save(chosen, state, scaling)
        if chosen.plot:
            labelling.plot(chosen.plot, with_method=True)
        labelling.write(chosen, destination)
    return labelling.tally, labelling.centres() | quality_column(state)


def _cluster_distances(chosen: Namespace, destination: Destination, job: Job) -> tuple[Tally, Any]:
    job.stage("reading")
    layout = {name: getattr(chosen, name) for name in ("separator", "decimal", "encoding", "sheet")}
    distances = read_distances(chosen.file, **layout)
    say(chosen, f"Using the distances among {len(distances):,} items.")
    state = _fit(chosen, distances.matrix, job)
    labels = state.labels()
    _save(chosen, state, Scaling(tuple(meaning.unique_names(distances.names))))
    if chosen.plot:
        from dynaclust.plot.overview import save_map

        save_map(Path(chosen.plot), distances.matrix, labels, state)
    write_labelled(ItemNames(distances), [labels], destination, job)
    tally = Tally(state.n_clusters)
    tally.add(labels)
    return tally, quality_column(state)


def _is_distance_matrix(table: Table) -> bool:
    if table.numbers.rows != len(table.columns) or table.numbers.rows < 4:
        return False
    rows = table.numbers.read(0, 20)
    corner = rows[:, : len(rows)]
    return bool(corner.any() and not corner.diagonal().any() and np.allclose(corner, corner.T))


def _latitude_first(table: Table) -> Table:
    if len(table.columns) != 2:
        raise ValueError("--metric haversine needs two --columns: latitude and longitude")
    if meaning.LONGITUDES.isdisjoint(meaning.words(table.columns[0])):
        return table
    table.numbers.kept = table.numbers.kept[::-1]
    return Table(table.source, table.columns[::-1], table.numbers, table.notes)


def _parameters(chosen: Namespace) -> dict[str, Any]:
    parameters = {
        "n_clusters": chosen.clusters,
        "metric": chosen.metric,
        "metric_params": None if chosen.p is None else {"p": chosen.p},
        "random_state": chosen.seed,
    }
    if chosen.method == "field":
        parameters["bandwidth"] = chosen.bandwidth or "auto"
        parameters["min_cluster_size"] = chosen.min_cluster_size or "auto"
        parameters["noise"] = not chosen.no_noise
    return parameters


def _fit(chosen: Namespace, points: Any, job: Job) -> Any:
    try:
        if chosen.method == "field":
            return fit_field(points, None, FieldOptions(**_parameters(chosen)), job)
        estimator = getattr(dynaclust, _ESTIMATORS[chosen.method])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*rows hold NaN")  # The labelling reports these.
            settings = _parameters(chosen) | {"n_jobs": chosen.jobs}
            return estimator(**settings).fit(points).model_
    except ValueError as error:
        raise ValueError(re.sub(r"\bn_clusters=?", "--clusters ", str(error))) from None


def _save(chosen: Namespace, state: Any, scaling: Scaling) -> None:
    if chosen.save:
        from dynaclust.saving.archive import SavedModel, write_model

        name, width = _ESTIMATORS[chosen.method], len(scaling.columns)
        write_model(SavedModel(name, _parameters(chosen), state, width, scaling), chosen.save)

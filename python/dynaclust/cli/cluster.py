"""`dynaclust cluster`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.base.report import Tally, print_clusters, tally_of
from dynaclust.base.runtime import Job, running
from dynaclust.cli.files import check_outputs, layout_options, say
from dynaclust.cli.fitting import ESTIMATORS, fit, parameters
from dynaclust.cli.labelling import Labelling
from dynaclust.data.metrics import Metric
from dynaclust.data.rows.source import ArrayRows
from dynaclust.data.rows.spool import SpooledRows
from dynaclust.data.scaling import Scaling
from dynaclust.files import names as meaning
from dynaclust.files.arrays import Arrays
from dynaclust.files.distances import read_distances
from dynaclust.files.scaling import choose_scaling
from dynaclust.files.table import Table, open_table
from dynaclust.files.writing import Destination, write_labelled
from dynaclust.model.fitted import Model

_SAMPLED_CELLS = 1 << 19
_SEAM_DEGREES = 2  # Rows this near each other across the seam could be one cluster.

Outcome = tuple[Tally, dict[str, Floats]]  # The clusters' sizes, and further columns about them.


def run(chosen: Namespace) -> None:
    check_outputs(chosen, [chosen.file])
    destination = Destination.named(chosen.output)
    Metric.named(chosen.metric, parameters(chosen)["metric_params"])
    with running(chosen.jobs, not chosen.quiet) as job:
        cluster = _cluster_distances if chosen.distances else _cluster_table
        tally, details = cluster(chosen, destination, job)
    if not chosen.quiet:
        print_clusters(tally, details)


def _cluster_table(chosen: Namespace, destination: Destination, job: Job) -> Outcome:
    with open_table(chosen.file, layout_options(chosen, chosen.columns or ()), job) as table:
        destination.check_room(table.numbers.rows, len(table.source.header))
        if not chosen.columns and _is_distance_matrix(table):
            raise ValueError(
                f"{chosen.file} looks like a matrix of distances; say --distances, or name the "
                "--columns to cluster it as a table"
            )
        if chosen.metric_is_default and _wraps_round_the_globe(chosen, table):
            chosen.metric = "haversine"
            say(chosen, "The longitudes wrap round, so distances are taken on the sphere.")
        if chosen.metric == "haversine":
            table = _latitude_first(table)
        scaling, note = choose_scaling(chosen.scale, table.columns, table.numbers, chosen.metric)
        say(chosen, *table.notes, note)
        state, labels = fit(chosen, SpooledRows(table.numbers, scaling), job)
        labelling = Labelling(table, scaling, state, job, labels)
        _save(chosen, state, scaling)
        if chosen.plot:
            labelling.plot(chosen.plot, with_method=True)
        labelling.write(chosen, destination)
    return labelling.tally, labelling.centres() | state.quality()


def _cluster_distances(chosen: Namespace, destination: Destination, job: Job) -> Outcome:
    job.stage("reading")
    layout = {name: getattr(chosen, name) for name in ("separator", "decimal", "encoding", "sheet")}
    distances = read_distances(chosen.file, **layout)
    say(chosen, f"Using the distances among {len(distances):,} items.")
    state, _ = fit(chosen, ArrayRows(distances.matrix), job)
    labels = state.labels()
    _save(chosen, state, Scaling(tuple(meaning.unique_names(distances.names))))
    if chosen.plot:
        from dynaclust.plot.overview import save_map

        save_map(Path(chosen.plot), distances.matrix, labels, state)
    items = Arrays(["name"], lambda: [np.array(distances.names)])
    write_labelled(items, [labels], destination, job)
    return tally_of(labels, state.n_clusters), state.quality()


def _is_distance_matrix(table: Table) -> bool:
    if table.numbers.rows != len(table.columns) or table.numbers.rows < 4:
        return False
    rows = table.numbers.read(0, 20)
    corner = rows[:, : len(rows)]
    return bool(corner.any() and not corner.diagonal().any() and np.allclose(corner, corner.T))


def _wraps_round_the_globe(chosen: Namespace, table: Table) -> bool:
    """Whether these are a latitude and a longitude in degrees, on both sides of the map's seam."""
    if len(table.columns) != 2 or chosen.scale != "auto" or chosen.bandwidth:
        return False
    names = [meaning.words(name) for name in table.columns]
    order = [0, 1] if meaning.LONGITUDES.isdisjoint(names[0]) else [1, 0]
    if meaning.LATITUDES.isdisjoint(names[order[0]]) or meaning.LONGITUDES.isdisjoint(
        names[order[1]]
    ):
        return False
    places = table.numbers.sample(_SAMPLED_CELLS)[0][:, order]
    valid = (np.abs(places) <= [90, 360]).all(axis=1)
    return bool(valid.mean() > 0.5 and 360 - _SEAM_DEGREES < np.ptp(places[valid, 1]) <= 360)


def _latitude_first(table: Table) -> Table:
    if len(table.columns) != 2:
        raise ValueError("--metric haversine needs two --columns: latitude and longitude")
    if meaning.LONGITUDES.isdisjoint(meaning.words(table.columns[0])):
        return table
    table.numbers.kept = table.numbers.kept[::-1]
    return Table(table.source, table.columns[::-1], table.numbers, table.notes)


def _save(chosen: Namespace, state: Model, scaling: Scaling) -> None:
    if chosen.save:
        from dynaclust.model.saving.archive import SavedModel, write_model

        name, width = ESTIMATORS[chosen.method], len(scaling.columns)
        write_model(SavedModel(name, parameters(chosen), state, width, scaling), chosen.save)

"""`dynaclust predict`."""

from argparse import Namespace

from dynaclust.base.report import print_clusters
from dynaclust.base.runtime import running
from dynaclust.cli.files import check_outputs, layout_options, say
from dynaclust.cli.labelling import Labelling
from dynaclust.data.scaling import Scaling
from dynaclust.files.names import listed
from dynaclust.files.table import open_table
from dynaclust.files.writing import Destination
from dynaclust.model.saving.archive import read_model


def run(chosen: Namespace) -> None:
    check_outputs(chosen, [chosen.model, chosen.file])
    destination = Destination.named(chosen.output)
    model = read_model(chosen.model)
    names = model.scaling.columns if model.scaling else ()
    options = layout_options(chosen, chosen.columns or names)
    with (
        running(chosen.jobs, not chosen.quiet) as job,
        open_table(chosen.file, options, job) as table,
    ):
        if len(table.columns) != model.n_features:
            raise ValueError(
                f"the model takes {model.n_features} columns, not these {len(table.columns)}: "
                f"{listed(table.columns)}; choose them with --columns"
            )
        destination.check_room(table.numbers.rows, len(table.source.header))
        scaling = model.scaling or Scaling(tuple(table.columns))
        say(chosen, *table.notes, *["Scaled them as in the fit."] * (scaling.unit is not None))
        labelling = Labelling(table, scaling, model.state, job)
        if chosen.plot:
            labelling.plot(chosen.plot, with_method=False)
        labelling.write(chosen, destination)
    if not chosen.quiet:
        print_clusters(labelling.tally, labelling.centres())

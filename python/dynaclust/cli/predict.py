"""`dynaclust predict`."""

from argparse import Namespace
from dataclasses import replace

from dynaclust.base.report import print_clusters
from dynaclust.base.runtime import running
from dynaclust.cli.files import check_outputs, layout_options, say
from dynaclust.cli.labelling import Labelling, added_names
from dynaclust.data.scaling import Scaling
from dynaclust.files.names import listed
from dynaclust.files.table import open_table, transforming
from dynaclust.files.writing import Destination
from dynaclust.model.field import FieldModel
from dynaclust.model.saving.archive import read_model


def run(chosen: Namespace) -> None:
    check_outputs([chosen], [chosen.model, chosen.file])
    destination = Destination.named(chosen.output)
    model = read_model(chosen.model)
    if chosen.scores and not isinstance(model.state, FieldModel):
        raise ValueError("--scores needs a model of --method field")
    chosen.metric = model.parameters.get("metric")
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
        destination.check(table.source, table.numbers.rows, len(added_names(chosen)))
        scaling = model.scaling or Scaling(tuple(table.columns))
        if scaling.transforms is None:
            # A model from Python was fitted on what `read_table` gives.
            usual, notes = transforming(table.source, table.columns, None)
            scaling = replace(scaling, transforms=usual.transforms)
            table.notes.extend(note.partition(";")[0] + "." for note in notes)
        elif scaling.is_transformed:
            if set(table.source.transforms.values()) == {"none"}:
                raise ValueError(f"{chosen.file} is transformed already, unlike the model's rows")
            table.notes.append("Transformed them as in the fit.")
        elif set(table.source.transforms.values()) - {"none"}:
            table.notes.append("Left them untransformed, as in the fit.")
        say(chosen, *table.notes)
        say(chosen, *["Scaled them as in the fit."] * (scaling.unit is not None))
        labelling = Labelling(chosen, table, scaling, model.state, job)
        if chosen.plot:
            labelling.plot(chosen.plot, with_method=False)
        labelling.write(destination, table, {chosen.file: table})
    if not chosen.quiet:
        print_clusters(labelling.moments.sizes, labelling.centres())

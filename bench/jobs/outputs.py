"""What follows a fit: exemplars, markers, outlines and the page."""

from functools import partial

import dynaclust as dc
from harness import Job
from jobs.files import blobs, scratch

OUTPUTS = {
    "exemplars": lambda model, X: model.exemplars,
    "markers": lambda model, X: partial(dc.markers, X, model),
    "outlines": lambda model, X: model.outlines,
    "explore": lambda model, X: partial(dc.explore, model, X, scratch() / "page.html"),
}


def output(name, inputs):
    return OUTPUTS[name](dc.FieldClustering().fit(inputs[0]), inputs[0])


def plotly_page(inputs):
    """One cut, every row and no table."""
    import plotly.graph_objects as go

    def write(path):
        dots = go.Scattergl(x=inputs[0][:, 0], y=inputs[0][:, 1], marker={"color": inputs[1]})
        go.Figure(dots.update(mode="markers")).write_html(path)

    return partial(write, scratch() / "page.html")


JOBS = [
    Job(
        f"output {name}, {rows:,} rows",
        partial(blobs, rows),
        {"dynaclust": partial(output, name)}
        | ({"Plotly": plotly_page} if name == "explore" else {}),
    )
    for name in OUTPUTS
    for rows in (1000, 1_000_000)
]

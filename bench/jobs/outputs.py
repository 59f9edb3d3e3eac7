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


JOBS = [
    Job(f"output {name}, {rows:,} rows", partial(blobs, rows), {"dynaclust": partial(output, name)})
    for name in OUTPUTS
    for rows in (1000, 1_000_000)
]

"""A command's options as an estimator's parameters, and its fit."""

import re
from argparse import Namespace
from typing import Any

from dynaclust.base.runtime import Job
from dynaclust.cli.files import say
from dynaclust.data.rows.limits import rows_that_fit
from dynaclust.data.rows.source import Rows
from dynaclust.methods import dispatch
from dynaclust.model.fitted import Model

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
        settings["resolution"] = chosen.resolution or 1.0
        settings["bandwidth"] = chosen.bandwidth or "auto"
        settings["min_cluster_size"] = chosen.min_cluster_size or "auto"
    return settings


def fit(chosen: Namespace, rows: Rows, job: Job) -> tuple[Model, bool]:
    """The model, and whether it holds the rows' labels. If not, it predicts them."""
    try:
        options = dispatch.options_of(ESTIMATORS[chosen.method], parameters(chosen))
        route = dispatch.route_of(rows, options)
        if route == "sample":
            most = rows_that_fit(rows.width)
            say(chosen, f"Fitting a sample of up to {most:,} rows, which then labels the rest.")
        elif route == "parts":
            say(chosen, "The rows are too many for memory, and are fitted in parts.")
        model = dispatch.fit(rows, options, job)
    except ValueError as error:
        # The core's errors too name the parameters as Python does.
        message = re.sub(r"\bn_clusters[= ]?", "--clusters ", str(error))
        raise ValueError(re.sub(r"\bmin_cluster_size=?", "--min-cluster-size ", message)) from None
    return model, route == "whole"

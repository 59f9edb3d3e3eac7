"""`save` and `load`, for fitted estimators."""

import os
from contextlib import suppress
from typing import Any

import numpy as np

import dynaclust
from dynaclust.data.scaling import Scaling
from dynaclust.files.names import are_generated
from dynaclust.model.saving.archive import SavedModel, read_model, write_model
from dynaclust.model.saving.kinds import ESTIMATORS
from dynaclust.model.streamed_rows import RowsNotKeptError


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator, with its column names, as arrays and JSON."""
    name = type(model).__name__
    if name not in ESTIMATORS:
        raise TypeError(f"save takes a fitted {', '.join(ESTIMATORS)}, not a {name}")
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model)
    scaling = getattr(model, "scaling_", None)
    if scaling is None and hasattr(model, "feature_names_in_"):
        scaling = Scaling(tuple(model.feature_names_in_))
    parameters = model.get_params(deep=False)
    write_model(SavedModel(name, parameters, model.model_, model.n_features_in_, scaling), path)


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a file. It scales new rows as the command line scaled its own."""
    saved = read_model(path)
    try:
        model = getattr(dynaclust, saved.estimator)(**saved.parameters)
        with suppress(RowsNotKeptError):
            model.labels_ = saved.state.labels()
    except (TypeError, ValueError, IndexError) as error:
        raise ValueError(f"{path}: the model is damaged ({error})") from None
    model.model_ = saved.state
    model.n_features_in_ = saved.n_features
    if saved.scaling is not None:
        model.scaling_ = saved.scaling
        if not are_generated(saved.scaling.columns):
            model.feature_names_in_ = np.array(saved.scaling.columns, dtype=object)
    return model

"""`save` and `load`, for fitted estimators."""

import os
from contextlib import suppress
from dataclasses import fields
from typing import Any, get_args

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dynaclust.data.scaling import Scaling
from dynaclust.estimators.field import FieldClustering
from dynaclust.estimators.second_order import SecondOrderClustering
from dynaclust.estimators.spiking import SpikingClustering
from dynaclust.files.names import are_generated
from dynaclust.model.saving.archive import SavedModel, read_model, write_model
from dynaclust.model.saving.values import Record
from dynaclust.model.streamed_rows import RowsNotKeptError
from dynaclust.neural_field import kernels
from dynaclust.neural_field.neural_field import NeuralField

Estimator = FieldClustering | SpikingClustering | SecondOrderClustering

_ESTIMATORS = {kind.__name__: kind for kind in get_args(Estimator)}
# The parameters that are objects. Their fields are the public names of their own parameters.
_RECORDS: dict[str, Any] = {
    "neural-field": NeuralField,
    "difference-of-gaussians": kernels.DifferenceOfGaussians,
    "gaussian-minus-constant": kernels.GaussianMinusConstant,
    "rectangular-hat": kernels.RectangularHat,
}


def save(model: Estimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator, with its column names, as arrays and JSON."""
    name = type(model).__name__
    if name not in _ESTIMATORS:
        raise TypeError(f"save takes a fitted {', '.join(_ESTIMATORS)}, not a {name}")
    check_is_fitted(model)
    scaling = getattr(model, "scaling_", None)
    if scaling is None and hasattr(model, "feature_names_in_"):
        scaling = Scaling(tuple(model.feature_names_in_))
    parameters = {key: _as_record(value) for key, value in model.get_params(deep=False).items()}
    parameters |= getattr(model, "_unknown_parameters", {})
    write_model(SavedModel(name, parameters, model.model_, model.n_features_in_, scaling), path)


def load(path: str | os.PathLike[str]) -> Estimator:
    """The fitted estimator in a file. It scales new rows as the command line scaled its own."""
    saved = read_model(path)
    model: Estimator = _ESTIMATORS[saved.estimator]()
    known = model.get_params(deep=False).keys() & saved.parameters.keys()
    try:
        model.__dict__.update({name: _from_record(saved.parameters[name]) for name in known})
        with suppress(RowsNotKeptError):
            model.labels_ = saved.state.labels()
    except (TypeError, ValueError, LookupError) as error:
        raise ValueError(f"{path}: the model is damaged ({error})") from None
    model.__dict__.update(model_=saved.state, n_features_in_=saved.n_features)
    # Another release's parameters do nothing here, but are saved again with the model.
    model._unknown_parameters = {
        name: value for name, value in saved.parameters.items() if name not in known
    }
    if saved.scaling is not None:
        model.scaling_ = saved.scaling
        if not are_generated(saved.scaling.columns):
            model.feature_names_in_ = np.array(saved.scaling.columns, dtype=object)
    return model


def _as_record(value: Any) -> Any:
    for kind, made in _RECORDS.items():
        if type(value) is made:
            names = (item.name for item in fields(made))
            return Record(kind, {name: _as_record(getattr(value, name)) for name in names})
    return value


def _from_record(value: Any) -> Any:
    if not isinstance(value, Record):
        return value
    return _RECORDS[value.kind](**{name: _from_record(part) for name, part in value.fields.items()})

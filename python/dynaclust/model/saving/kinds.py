"""Everything that a model file may name. The names are part of the format; the homes are not."""

from importlib import import_module
from typing import Any

KINDS = {
    "scaling": "data.scaling:Scaling",
    # Fields.
    "field-model": "model.field:FieldModel",
    "hierarchy": "model.hierarchy:Hierarchy",
    "basins": "model.hierarchy:Basins",
    "placement": "model.hierarchy:Placement",
    "streamed-rows": "model.streamed_rows:StreamedRows",
    "grid-medium": "model.nested_grids:GridMedium",
    "neural-field": "neural_field.neural_field:NeuralField",
    "difference-of-gaussians": "neural_field.kernels:DifferenceOfGaussians",
    "gaussian-minus-constant": "neural_field.kernels:GaussianMinusConstant",
    "rectangular-hat": "neural_field.kernels:RectangularHat",
    "lattice": "model.lattice:Lattice",
    "frozen-field": "model.raster:FrozenField",
    "stepped-hierarchy": "model.stepped_hierarchy:SteppedHierarchy",
    "clusterings": "model.clusterings:Clusterings",
    "graph": "model.nearest_site:GraphMedium",
    "flat": "model.flat:Flat",
    "flat-medium": "model.flat:FlatMedium",
    # Neighbours.
    "metric": "data.metrics:Metric",
    "point-index": "data.neighbours.points:PointIndex",
    "sparse-rows": "data.neighbours.points:SparseRows",
    "distance-index": "data.neighbours.precomputed:DistanceIndex",
    # Spiking neurons.
    "spiking-model": "model.spiking:SpikingModel",
    "second-order-model": "model.second_order:SecondOrderModel",
    "neurons": "model.spiking:Neurons",
    "spikes": "model.spiking:Spikes",
}

# Each estimator, and the kind of its fitted state.
ESTIMATORS = {
    "FieldClustering": "field-model",
    "SpikingClustering": "spiking-model",
    "SecondOrderClustering": "second-order-model",
}

_KIND_AT = {f"dynaclust.{home}": kind for kind, home in KINDS.items()}


def kind_of(value: object) -> str | None:
    return _KIND_AT.get(f"{type(value).__module__}:{type(value).__qualname__}")


def class_of(kind: str) -> Any:
    module, name = KINDS[kind].split(":")
    return getattr(import_module(f"dynaclust.{module}"), name)

"""Everything that a model file may name. The names are part of the format; the homes are not."""

from importlib import import_module
from typing import Any

KINDS = {
    "scaling": "io.scaling:Scaling",
    # Fields.
    "field-model": "model:FieldModel",
    "hierarchy": "hierarchy:Hierarchy",
    "basins": "hierarchy:Basins",
    "placement": "hierarchy:Placement",
    "streamed-rows": "streaming.rows:StreamedRows",
    "grid-medium": "grid.medium:GridMedium",
    "neural-field": "field.neural_field:NeuralField",
    "difference-of-gaussians": "field.kernels:DifferenceOfGaussians",
    "gaussian-minus-constant": "field.kernels:GaussianMinusConstant",
    "rectangular-hat": "field.kernels:RectangularHat",
    "lattice": "field.lattice:Lattice",
    "frozen-field": "field.six_steps:FrozenField",
    "stepped-hierarchy": "field.stepped_hierarchy:SteppedHierarchy",
    "clusterings": "field.clusterings:Clusterings",
    "graph": "graph.medium:GraphMedium",
    "flat": "graph.flat:Flat",
    "flat-medium": "graph.flat:FlatMedium",
    # Neighbours.
    "metric": "metrics:Metric",
    "point-index": "neighbours.points:PointIndex",
    "sparse-rows": "neighbours.points:SparseRows",
    "distance-index": "neighbours.precomputed:DistanceIndex",
    # Spiking neurons.
    "spiking-model": "spiking.model:SpikingModel",
    "second-order-model": "consensus.model:SecondOrderModel",
    "neurons": "spiking.neurons:Neurons",
    "spikes": "spiking.runs:Spikes",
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

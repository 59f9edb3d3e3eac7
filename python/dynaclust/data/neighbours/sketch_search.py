"""Many sparse rows: candidates come from a dense sketch, and are then measured exactly."""

import numpy as np

from dynaclust.base.arrays import Integers, Sparse
from dynaclust.data.neighbours.faiss_search import CellSearch
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.plans import Sketch
from dynaclust.data.neighbours.search import Search, sketch_of


class SketchSearch(Search[Sparse]):
    def __init__(self, points: Sparse, power: float, plan: Sketch) -> None:
        super().__init__(points, power, plan.batch)
        self.plan = plan
        self.cells = CellSearch(sketch_of(points, plan.columns, plan.axes), 2, plan.cells)

    def local_order(self) -> Integers:
        return self.cells.local_order()

    def find(self, queries: Sparse, count: int) -> Neighbours:
        wanted = min(max(2 * count, self.plan.candidates), self.points.shape[0])
        sketches = sketch_of(queries, self.plan.columns, self.plan.axes)
        indices = self.cells.find(sketches, wanted).indices
        own = np.arange(len(indices)).repeat(wanted)
        gaps = abs(self.points[indices.ravel()] - queries[own])
        if self.power == np.inf:
            distances = gaps.max(axis=1).toarray()
        else:
            distances = gaps.power(self.power).sum(axis=1) ** (1 / self.power)
        distances = np.where(indices < 0, np.inf, distances.reshape(indices.shape))
        return Neighbours(indices, distances).sorted(count)

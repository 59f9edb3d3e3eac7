"""Many sparse rows: candidates come from a dense sketch, and are then measured exactly."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job, one_blas_thread
from dynaclust.data.metrics import Table
from dynaclust.data.neighbours.faiss_search import CellSearch
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.search import Search

_SKETCH_COLUMNS = 128
_SAMPLE_ROWS = 4000
_MOST_COLUMNS = 20_000  # The commonest. A rare column seldom makes two rows neighbours.
_LEAST_CANDIDATES = 32


class SketchSearch(Search):
    def __init__(self, points: Table, power: float, seed: int) -> None:
        super().__init__(points, power)
        self.seed = seed
        self.cells: CellSearch | None = None

    def prepare(self, job: Job) -> Integers:
        if self.cells is None:
            job.stage("sketching")
            columns, uses = np.unique(self.points.indices, return_counts=True)
            self.columns = np.sort(columns[np.argsort(-uses, kind="stable")[:_MOST_COLUMNS]])
            rows = self.points.shape[0]
            sample = self.points[:: -(-rows // _SAMPLE_ROWS)][:, self.columns]
            with one_blas_thread():
                axes = randomized_svd(sample, _SKETCH_COLUMNS, n_iter=2, random_state=self.seed)[2]
            self.axes = np.ascontiguousarray(axes.T)
            sketches = [self.sketch(self.points[block]) for block in blocks(rows, 8192)]
            self.cells = CellSearch(np.vstack(sketches), 2, self.seed)
        return self.cells.prepare(job)

    def sketch(self, rows: Table) -> Floats:
        sketched: Floats = (rows[:, self.columns] @ self.axes).astype(np.float32)
        return sketched

    def chunk_size(self) -> float:
        return float(2**15 * self.points.shape[0] / self.points.nnz)

    def find(self, queries: Table, count: int) -> Neighbours:
        assert self.cells is not None
        wanted = min(max(2 * count, _LEAST_CANDIDATES), self.points.shape[0])
        indices = self.cells.find(self.sketch(queries), wanted).indices
        own = np.arange(len(indices)).repeat(wanted)
        gaps = abs(self.points[indices.ravel()] - queries[own])
        if self.power == np.inf:
            distances = gaps.max(axis=1).toarray()
        else:
            distances = gaps.power(self.power).sum(axis=1) ** (1 / self.power)
        distances = np.where(indices < 0, np.inf, distances.reshape(indices.shape))
        return Neighbours(indices, distances).sorted(count)

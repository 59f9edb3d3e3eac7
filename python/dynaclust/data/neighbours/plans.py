"""How a set of points is searched, as plain data.

A plan holds every number that can change which neighbours are found, and a model file holds the
plan. So no later tuning changes what a saved model predicts. Each `batch` is the queries that go
to the library at once, on which its rounding can depend.
"""

from dataclasses import dataclass

from dynaclust.base.arrays import Floats, Integers


@dataclass(frozen=True)
class Tree:
    """Exact, by a k-d tree."""

    batch: int
    unit: float  # A power of two near a typical row's size, so squares neither overflow nor vanish.


@dataclass(frozen=True)
class AllPairs:
    """Exact, for sparse rows."""

    batch: int


@dataclass(frozen=True)
class Single:
    """How rows are centred and scaled for faiss, which works in single precision."""

    centre: Floats
    unit: float
    # The least distance that it resolves, as a share of the distance from the centre.
    resolution: float


@dataclass(frozen=True)
class Exhaustive:
    """Every pair in single precision; the best, and `spare` more, are measured again in double."""

    batch: int
    single: Single
    spare: int


@dataclass(frozen=True)
class Cells:
    """An inverted file: k-means cells, of which each query reads the nearest `probes`.

    In many dimensions the centroid of a large cell is near everything, and the cell swallows the
    data. So each centroid has its cell's spread in one more column, where rows have 0: the
    distance to it is then the root mean square distance to its members.
    """

    batch: int
    single: Single
    centroids: Floats
    of_site: Integers
    probes: int


@dataclass(frozen=True)
class Sketch:
    """Many sparse rows: candidates come from a dense sketch, and are then measured exactly."""

    batch: int
    columns: Integers  # Those that the sketch is made of, ascending.
    axes: Floats  # A row for each of them.
    candidates: int  # At least this many.
    cells: Cells


Plan = Tree | AllPairs | Exhaustive | Cells | Sketch


@dataclass(frozen=True)
class Tuning:
    """What plans are made from. Work is counted in multiply-adds."""

    tree_columns: int  # The tree takes up to this many columns,
    tree_work: float  # and any table whose pairs take no more work than this.
    exact_work: float  # Past this, the search is approximate.
    task_work: float  # Of one batch.
    pair_overhead: int  # Choosing among candidates costs as much as this many columns.
    spare: int
    exhaustive_resolution: float
    cell_resolution: float
    cells_per_root: float  # Of the number of points.
    probes: int
    crowding: float  # An overfull cell counts as a little wider still, which evens out the sizes.
    training_rounds: int
    training_rows: int  # For each cell.
    sketch_axes: int
    sketch_rows: int  # The sample that the axes come from.
    sketch_columns: int  # The commonest. A rare column seldom makes two rows neighbours.
    candidates: int
    by_products: bool = (
        False  # Whether NumPy finds the nearest cells, whose rounding is not faiss's.
    )

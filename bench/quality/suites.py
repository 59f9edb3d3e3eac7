"""The suites by name: which sets each holds, and how the recorded score clusters them."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

import shapes
from quality import held_out, public
from quality.public import Sets
from quality.score import LabelledSet
from wide import generators

GENERATED = "generated"
DRAWS = 10
# The constants were tuned on other seeds.
SHAPES_SEED = 2028
WIDE_SEED = 1

POPULATIONS = {
    "normal": lambda rng, size: rng.standard_normal(size),
    "uniform": lambda rng, size: rng.uniform(size=size),
    "ramp": lambda rng, size: rng.beta(a=2, b=1, size=size),
    "exponential": lambda rng, size: rng.standard_exponential(size),
    "lognormal": lambda rng, size: rng.lognormal(sigma=1.5, size=size),
    "heavy": lambda rng, size: rng.standard_t(df=2, size=size),
    "rounded": lambda rng, size: np.rint(3 * rng.standard_normal(size)),
    "log-counts": lambda rng, size: np.log1p(rng.poisson(lam=8, size=size)),
}


class Suite(NamedTuple):
    sets: Callable[[], Iterable[LabelledSet]]
    needs_public_data: bool = False
    method: str = "default"  # The one whose score is recorded.


def families() -> Sets:
    rng = np.random.default_rng(SHAPES_SEED)
    for family, draw in product(shapes.FAMILIES, range(DRAWS)):
        rows, labels = family(rng)
        yield LabelledSet(f"{family.__name__}/{draw}", GENERATED, rows, (labels,))


def clouds() -> Sets:
    rng = np.random.default_rng(SHAPES_SEED)
    for kind, n, draw, columns in product(shapes.CLOUDS, (200, 2000, 20_000), range(3), (1, 2, 3)):
        rows = shapes.CLOUDS[kind](rng, (n, columns))
        yield LabelledSet(f"{kind}/{n}x{columns}-{draw}", GENERATED, rows)


def plain() -> Sets:
    """Single populations as instruments record them: skewed, rounded or counted."""
    rng = np.random.default_rng(0)
    for kind, n, columns in product(
        POPULATIONS, (40, 100, 250, 600, 2000, 10_000, 50_000), (1, 2, 3, 6)
    ):
        yield LabelledSet(f"{kind}/{n}x{columns}", GENERATED, POPULATIONS[kind](rng, (n, columns)))


def null() -> Sets:
    yield from public.empty_microscopy()
    rng = np.random.default_rng(0)
    for n, columns, kind in product((200, 2000, 20_000), (2, 3, 10), ("uniform", "normal")):
        yield LabelledSet(f"{kind}/{n}x{columns}", GENERATED, POPULATIONS[kind](rng, (n, columns)))


def large_field() -> Sets:
    rows, labels = shapes.tiny_clusters(np.random.default_rng(SHAPES_SEED), 100_000, 50)
    crop = np.all(np.abs(rows - rows.mean(axis=0)) < 250, axis=1)
    yield LabelledSet("crop", GENERATED, rows[crop], (labels[crop],))
    yield LabelledSet("whole", GENERATED, rows, (labels,))


def _sets(source: str, triples: Iterable[generators.Labelled]) -> Sets:
    for name, rows, labels in triples:
        yield LabelledSet(name, source, rows, (labels,) if labels.any() else ())


def packaged_tables(which: str) -> Sets:
    from wide import tables

    return _sets("pypi", getattr(tables, which)())


def documentation() -> Sets:
    from sklearn.preprocessing import normalize

    from wide import sentences

    texts, topics = sentences.documentation()
    yield LabelledSet("documentation", "docstrings", normalize(sentences.embed(texts)), (topics,))


RECORDED = {
    "families": Suite(families),
    "clouds": Suite(clouds),
    "held-out": Suite(held_out.sets),
    "plain": Suite(plain),
    "wide-families": Suite(lambda: _sets(GENERATED, generators.clustered(WIDE_SEED))),
    "wide-clouds": Suite(lambda: _sets(GENERATED, generators.structureless(WIDE_SEED))),
    "shapes": Suite(public.shapes, needs_public_data=True),
    "shapes-told-k": Suite(public.shapes, needs_public_data=True, method="told-k"),
    "measured": Suite(public.measured, needs_public_data=True),
    "microscopy": Suite(public.microscopy, needs_public_data=True),
    "cytometry": Suite(public.cytometry, needs_public_data=True),
    "wide": Suite(public.wide, needs_public_data=True),
    "domains": Suite(public.domains, needs_public_data=True),
    "null": Suite(null, needs_public_data=True),
}
# Too large for CI, or in need of the packages that their modules name.
UNRECORDED = {
    "large-field": Suite(large_field),
    "tuning-tables": Suite(lambda: packaged_tables("tuning_tables")),
    "held-out-tables": Suite(lambda: packaged_tables("held_out_tables")),
    "sentences": Suite(documentation),
}

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import LineCollection
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.sparse import csr_array

import dynaclust as dc
from dynaclust.base.palette import NOISE_GREY, cluster_colours

FIELD = dc.NeuralField(dc.DifferenceOfGaussians(1, 0.2, 0.7, 2), h=0.16, input_sigma=0.2, margin=1)


def groups(columns):
    """Forty rows in each of two groups."""
    steps = np.arange(1, 81)[:, None] * np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29])
    jitter = (steps[:, :columns] % 1 + steps[:, 5 : 5 + columns] % 1 - 1) * 0.6
    return jitter + np.repeat([1.0, 5.0], 40)[:, None]


matplotlib.use("agg")
X, LABELS = groups(2), np.repeat([0, 1], 40)
RANDOM = np.random.default_rng(0)


@pytest.fixture
def ax():
    yield pyplot.figure().add_subplot()
    pyplot.close("all")


@pytest.fixture(scope="module")
def stepped():
    return dc.FieldClustering(field=FIELD).fit(X)


def curves(ax):
    return [s for c in ax.collections if isinstance(c, LineCollection) for s in c.get_segments()]


def test_noise_is_grey_and_strays_are_out_of_view(ax):
    frame = pd.DataFrame([*X, (3, 3), (1e12, 0), (np.nan, 0)], columns=["$ in $^", "b"])
    assert dc.plot.clusters(frame, [*LABELS, -1, -1, -1], ax=ax) is ax
    ax.figure.canvas.draw()
    noise, clustered = ax.collections[:2]
    assert_array_equal(noise.get_offsets(), [[3, 3]])
    assert_allclose(noise.get_facecolor()[0, :3], NOISE_GREY)
    assert_allclose(clustered.get_facecolor()[:, :3], cluster_colours(2)[LABELS])
    assert ax.get_xlim()[1] < 7
    assert ax.get_xlabel() == "$ in $^"
    assert {text.get_text() for text in ax.texts} == {"1 row out of view", "0", "1"}


def test_a_ring_has_an_outer_and_an_inner_boundary(ax):
    turn = RANDOM.uniform(0, 2 * np.pi, 3000)
    ring = np.c_[np.cos(turn), np.sin(turn)] + RANDOM.normal(0, 0.05, (3000, 2))
    dc.plot.clusters(ring, np.zeros(3000, dtype=int), ax=ax)
    inner, outer = map(Path, sorted(curves(ax), key=len))
    assert np.mean(outer.contains_points(ring) & ~inner.contains_points(ring)) > 0.95


def test_many_rows_become_an_image(ax):
    labels = np.arange(50_000) % 2
    dc.plot.clusters(RANDOM.random((50_000, 2)) + np.outer(labels, [2, 0]), labels, ax=ax)
    pixels = ax.images[0].get_array()
    left = pixels[:, : pixels.shape[1] // 2]
    assert_allclose(
        np.unique(left[left[..., 3] > 0][:, :3].round(4), axis=0), cluster_colours(1), atol=1e-3
    )


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_wide_rows_are_projected(ax, form):
    dc.plot.clusters(form(groups(5)), LABELS, ax=ax)
    assert ax.get_xlabel() == "Principal component 1 (99%)"
    assert_array_equal(ax.collections[1].get_offsets()[:, 0] > 0, LABELS)


@pytest.mark.parametrize("rows", [np.ones((1, 2)), np.ones((9, 2)), np.ones((9, 5)), X[:, :1]])
@pytest.mark.parametrize("label", [-1, 0])
def test_degenerate_rows_still_draw(ax, rows, label):
    dc.plot.clusters(rows, np.full(len(rows), label), ax=ax).figure.canvas.draw()
    assert np.diff(ax.get_xlim()) > 0


def test_field_panels_show_the_states(ax):
    panels = dc.plot.field(FIELD, X, [0.01, 0.05])
    for panel, state in zip(panels, FIELD.evolve(X, [0.01, 0.05]), strict=True):
        assert_array_equal(panel.images[0].get_array(), state.u.T)
        assert len(curves(panel)) == len(state.boundaries())
    for columns in (1, 3):
        (state,) = FIELD.evolve(groups(columns), 0.01)
        assert dc.plot.field(state).get_title() == "t = 0.01: 2 regions"


def test_animation(ax, tmp_path):
    dc.plot.animate(FIELD, X, [0, 0.02, 0.1], ax=ax).save(tmp_path / "a.gif", "pillow", dpi=40)
    assert Image.open(tmp_path / "a.gif").n_frames == 3
    assert len(ax.images) == len(ax.child_axes) == 1


def test_dendrogram_joins_at_the_hierarchy_s_times(ax, stepped):
    dc.plot.dendrogram(stepped, ax=ax)
    bars = [start[1] for start, end in curves(ax) if start[0] != end[0]]
    assert max(bars) == pytest.approx(stepped.hierarchy_.join_times.max())
    assert {text.get_text() for text in ax.texts} == {"0", "1"}


def test_lifetimes_names_the_longest_plateau(ax, stepped):
    dc.plot.lifetimes(stepped.hierarchy_, ax=ax)
    assert ax.texts[0].get_text().startswith("2 regions for ")


def test_bubbles_marks_the_radii(ax):
    field = dc.NeuralField(dc.DifferenceOfGaussians(1.2, 0.01, 0.12, 50), gain=100)
    dc.plot.bubbles(field, ax=ax)
    marked = [line.get_xydata()[0] for line in ax.lines if line.get_marker() == "o"]
    assert_allclose(marked, [(radius, field.h) for radius in field.bubble_radii()])


def test_raster_and_total_activity_hold_every_spike(ax):
    model = dc.SpikingClustering(2).fit(X)
    dc.plot.raster(model, cycles=None, ax=ax)
    assert_array_equal(ax.collections[0].get_offsets()[:, 0], model.spikes_.times)
    assert ax.child_axes[0].patches[0].get_data().values.sum() == len(model.spikes_)
    with pytest.raises(TypeError, match="needs a fitted FieldClustering"):
        dc.plot.dendrogram(model)


def test_correlation_is_in_blocks(ax):
    model = dc.SecondOrderClustering(2, n_solutions=8).fit(RANDOM.permutation(X))
    matrix = dc.plot.correlation(model, ax=ax).images[0].get_array()
    assert matrix[:40, 40:].max() < matrix[:40, :40].mean()
    drawn = dc.plot.projection(model).collections[1].get_offsets()
    assert_array_equal(drawn, model.projection_[np.argsort(model.labels_, kind="stable")])


def test_segments_are_tinted_and_the_background_is_not(ax):
    square = np.pad(np.ones((10, 10), dtype=int), 5)
    pixels = dc.plot.segments(square * 9.0, square, ax=ax).images[0].get_array()
    assert np.ptp(pixels[0, 0]) == 0
    assert np.ptp(pixels[500, 500]) > 0.1


def test_a_small_cluster_is_drawn_over_a_large_one(ax):
    dc.plot.clusters(X, LABELS[::-1], ax=ax)
    assert_array_equal(ax.collections[1].get_offsets()[-40:], X[:40])


def test_a_bare_matrix_and_bare_spikes_can_be_drawn(ax):
    C = dc.correlation_matrix([RANDOM.permutation(LABELS)] * 3)
    assert_array_equal(
        dc.plot.correlation(C, ax=ax).images[0].get_array(), LABELS[:, None] == LABELS
    )
    spikes = dc.SpikingClustering(network="dense").fit(X).spikes_
    ticks = dc.plot.raster(spikes, cycles=None).collections[0].get_offsets()
    assert_array_equal(ticks[:, 0], spikes.times)


def test_longitude_goes_across(ax):
    dc.plot.clusters(pd.DataFrame(X * [1, 10], columns=["Latitude", "lon"]), LABELS, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("lon", "Latitude")
    assert_array_equal(ax.collections[1].get_offsets(), (X * [1, 10])[:, ::-1])
    places = np.radians(X * [1, 10])
    ax = dc.plot.clusters(places, dc.FieldClustering(metric="haversine").fit(places))
    assert ax.get_xlabel() == "Longitude"
    assert ax.get_xlim()[1] > np.radians(40)


def test_named_labels_get_a_key(ax):
    dc.plot.clusters(X, pd.Categorical([None, *np.array(["_T $^$", "B"])[LABELS[1:]]]), ax=ax)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["B", "_T $^$"]
    assert_array_equal(ax.collections[0].get_offsets(), X[:1])
    assert_array_equal(ax.collections[1].get_offsets()[:40], X[40:])
    numbered = dc.plot.clusters(X, LABELS.astype(str))
    assert {text.get_text() for text in numbered.texts} == {"0", "1"}

"""NeuralField against the paper's equations and theorems."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn.exceptions import ConvergenceWarning

import dynaclust as dc
import field_oracles as slow

FIGURE_2 = dc.NeuralField(dc.DifferenceOfGaussians(A=1.2, B=0.01, sigma=0.12, gamma=50))
KERNELS = [
    (dc.GaussianMinusConstant(sigma=0.3, H=0.1), lambda z: slow.g(z, 0.3) - 0.1),
    (
        dc.DifferenceOfGaussians(A=1.2, B=0.3, sigma=0.3, gamma=3),
        lambda z: 1.2 * slow.g(z, 0.3) - 0.3 * slow.g(z, 0.9),
    ),
    (
        dc.RectangularHat(a=0.7, r=0.303, R=0.655),
        lambda z: np.select([z <= 0.303, z <= 0.655], [0.7, -0.7]),
    ),
]
UNIT_BALL = {1: 2, 2: np.pi, 3: 4 * np.pi / 3}


def excited_ball(radius):
    return lambda z: radius - np.linalg.norm(z, axis=-1)


@pytest.mark.parametrize(("kernel", "w"), KERNELS)
@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("steepness", [None, 3.0])
def test_evolution_follows_equations_3_1_to_3_4(kernel, w, dimensions, steepness):
    X = 0.1 * np.array([[0, 0, 0], [4, 4, 4], [1, 2, 3], [1, 2, 2]])[:, :dimensions]
    weights = np.array([1, 2, 0.5, 1])
    field = dc.NeuralField(kernel, tau=0.2, h=0.3, gain=4, input_sigma=0.2, amplitude=0.9)
    field = replace(field, cell=0.1, time_step=0.04, margin=0.19, steepness=steepness)
    states = field.evolve(X, [0, 0.2, 0.21], weights)

    z = states[0].lattice.centres().reshape(-1, dimensions)
    s = 0.9 * slow.g(np.linalg.norm(z[:, None] - X, axis=2), 0.2) @ weights
    lateral = 4 * 0.1**dimensions * w(np.linalg.norm(z[:, None] - z, axis=2))
    theta = (lambda u: special.expit(steepness * u)) if steepness else slow.heaviside
    u = slow.euler_states(lateral, s, s - 0.3, 0.3, 0.2, 0.04, 6, theta)
    for state, expected in zip(states, [u[0], u[5], 0.75 * u[5] + 0.25 * u[6]], strict=True):
        assert_allclose(np.ravel(state), expected, atol=2e-3)
    assert_allclose(kernel(z[:, 0]), w(abs(z[:, 0])))


@pytest.mark.parametrize(("kernel", "w"), KERNELS)
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_G_is_the_integral_of_equation_2_8(kernel, w, dimensions):
    field, side = dc.NeuralField(kernel, gain=3), {1: 20_001, 2: 501, 3: 81}[dimensions]
    unit = (slow.positions((side,) * dimensions) + 0.5) * 2 / side - 1
    inside = unit[np.linalg.norm(unit, axis=1) <= 1]
    from_edge = np.linalg.norm(inside - np.eye(dimensions)[0], axis=1)
    for radius in (0.05, 0.25, 0.6):
        volume = UNIT_BALL[dimensions] * radius**dimensions
        expected = 3 * volume * w(radius * from_edge).mean()
        assert field.G(radius, dimensions) == pytest.approx(expected, abs=0.01 * volume)
    radii = np.linspace(0, 3, 30_001)
    assert field.G_max(dimensions) == pytest.approx(field.G(radii, dimensions).max(), rel=1e-3)
    if isinstance(kernel, dc.GaussianMinusConstant):
        assert field.G_inf(dimensions) == -np.inf
    else:
        assert field.G_inf(dimensions) == pytest.approx(field.G(1e6, dimensions), abs=1e-4)


def test_figure_2_needs_a_gain_to_have_a_bubble():
    literal = replace(FIGURE_2, gain=1)
    assert literal.G_max() == pytest.approx(0.0215, abs=2e-4)
    assert literal.regime() == "monostable"
    assert literal.bubble_radii() == (None, None)
    assert literal.bubbles().solutions() == {"phi"}

    stable, unstable = FIGURE_2.bubble_radii()
    assert FIGURE_2.regime() == "bistable"
    assert FIGURE_2.bubbles().solutions() == {"phi", "bubble"}
    assert_allclose(FIGURE_2.G([stable, unstable]), FIGURE_2.h)
    assert 0 < unstable < stable


def test_a_barely_bistable_field_has_both_radii():
    stable, unstable = replace(FIGURE_2, h=FIGURE_2.G_max() * (1 - 1e-9)).bubble_radii()
    assert unstable < stable < 1.001 * unstable


@pytest.mark.parametrize(
    ("kernel", "dimensions", "h", "cell"),
    [
        (dc.DifferenceOfGaussians(1, 0.4, 1, 3), 1, 0.2, 0.005),
        (dc.GaussianMinusConstant(1, 0.2), 1, 0.3, 0.005),
        (dc.RectangularHat(1, 1, 3), 1, 0.4, 0.005),
        (dc.DifferenceOfGaussians(1, 0.12, 1, 4), 2, 0.3, 0.025),
        (dc.GaussianMinusConstant(1, 0.1), 2, 0.4, 0.025),
        (dc.RectangularHat(1, 1, 2), 2, 0.3, 0.04),
        (dc.GaussianMinusConstant(1, 0.1), 3, 0.3, 0.08),
    ],
)
def test_a_bubble_settles_at_the_stable_radius_or_dies_below_the_unstable(
    kernel, dimensions, h, cell
):
    field = dc.NeuralField(kernel, tau=1, h=h, gain=1, amplitude=0, cell=cell, time_step=0.2)
    stable, unstable = field.bubble_radii(dimensions)
    field = replace(field, margin=1.5 * stable)

    def final_radius(radius):
        started = replace(field, initial_state=excited_ball(radius))
        volumes = started.steady_state(np.zeros((1, dimensions))).volumes()
        assert len(volumes) <= 1
        return (volumes.sum() / UNIT_BALL[dimensions]) ** (1 / dimensions)

    assert final_radius(1.25 * unstable) == pytest.approx(stable, rel=0.04)
    assert final_radius(1.2 * stable) == pytest.approx(stable, rel=0.04)
    assert final_radius(0.8 * unstable) == 0


def test_where_G_inf_exceeds_h_a_bubble_fills_the_grid():
    field = dc.NeuralField(dc.DifferenceOfGaussians(1, 0.1, 1, 2), 1, 0.2, gain=1, amplitude=0)
    assert field.regime() == "unbounded"
    assert field.bubbles().solutions() == {"phi", "bubble", "infinity"}
    stable, unstable = field.bubble_radii()
    assert stable is None
    field = replace(field, initial_state=excited_ball(1.5 * unstable), cell=0.1, margin=5)
    assert (field.steady_state([[0, 0]]).u > 0).all()


def test_the_defaults_hold_one_bubble_of_the_predicted_size_on_figure_2s_data():
    X = np.random.default_rng(0).normal(size=(1000, 2)) * 0.2
    state = replace(FIGURE_2, cell=0.02).steady_state(X)
    radius = np.sqrt(state.volumes() / np.pi)
    assert radius == pytest.approx([FIGURE_2.bubble_radii().stable], rel=0.03)
    assert (state.labels(X) == 0).all()


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_boundaries_lie_where_u_is_zero(dimensions):
    centres = np.array([[10.0, 20, 30], [13, 20, 30]])[:, :dimensions]

    def two_balls(z):
        return 1 - np.linalg.norm(z[..., None, :] - centres, axis=-1).min(axis=-1)

    field = replace(FIGURE_2, initial_state=two_balls, cell=0.07, margin=1.3)
    (state,) = field.evolve(centres, 0)
    assert state.n_regions == 2
    boundaries = sorted(state.boundaries(), key=lambda points: points[0, 0])
    for points, centre in zip(boundaries, centres, strict=True):
        assert_allclose(np.linalg.norm(points - centre, axis=1), 1, atol=2e-3)
        assert_allclose(np.ptp(points, axis=0), 2, atol=0.02)


def test_boundaries_close_at_the_grids_edge_and_vanish_with_the_regions():
    (full,) = replace(FIGURE_2, initial_state=1, margin=0.1).evolve([[0, 0]], 0)
    (curve,) = full.boundaries()
    assert_array_equal(curve[0], curve[-1])
    for X in ([0], [[0, 0]]):
        assert replace(FIGURE_2, initial_state=-1).evolve(X, 0)[0].boundaries() == []


def test_step_4_follows_each_row_to_its_peak():
    hills = np.array([[0, 1.0], [2, 0.3], [4, 0.2]])
    field = replace(
        FIGURE_2, initial_state=lambda z: slow.g(z - hills[:, 0], 0.5) @ hills[:, 1] - 0.5
    )
    (state,) = field.evolve([-1, 5], 0)
    rows = [0, 0.8, 1.7, 2.2, 4.5, 99, np.nan]
    assert_array_equal(state.labels(rows), [0, 0, -1, -1, -1, -1, -1])
    assert_array_equal(state.labels(rows, noise=False), [0, 0, 1, 1, 2, -1, -1])


def test_weights_equal_repeats_and_bad_rows_are_left_out():
    X = np.random.default_rng(0).random((30, 2))
    counts = np.arange(30) % 4
    field = replace(FIGURE_2, cell=0.03)
    weighted = field.evolve(np.vstack([X, [np.nan, 0]]), 0.02, np.append(counts, 1))
    assert_allclose(weighted[0].u, field.evolve(np.repeat(X, counts, axis=0), 0.02)[0].u)


def test_a_field_that_has_not_settled_warns():
    with pytest.warns(ConvergenceWarning, match="still changing"):
        assert FIGURE_2.steady_state([0.0], max_time=0.01).time == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: replace(FIGURE_2, time_step=0.3), "unstable"),
        (lambda: replace(FIGURE_2, tau=0), "tau must be above 0"),
        (lambda: replace(FIGURE_2, h=np.nan), "h must be a finite number"),
        (lambda: replace(FIGURE_2, gain="high"), "gain must be a finite number"),
        (lambda: replace(FIGURE_2, initial_state="rest"), "initial_state must be"),
        (lambda: replace(FIGURE_2, initial_state=np.ravel).evolve([[0, 0]], 0), "in the shape"),
        (lambda: replace(FIGURE_2, gain=1e40).evolve([0], 0.1), "overflowed"),
        (lambda: dc.DifferenceOfGaussians(1, 0.1, 1, gamma=1), "gamma must be above 1"),
        (lambda: dc.RectangularHat(1, 2, 1), "R must be above 2"),
        (lambda: dc.GaussianMinusConstant(None, 1), "sigma must be a finite number"),
        (lambda: FIGURE_2.evolve([[0, 0], [1e12, 1]], 0.1), "the grid would have"),
        (lambda: FIGURE_2.evolve([[-1e308, 0], [1e308, 1]], 0.1), "the grid would have"),
        (lambda: FIGURE_2.evolve(np.zeros((5, 4)), 0.1), "1 to 3 columns"),
        (lambda: FIGURE_2.evolve(np.zeros((0, 2)), 0.1), "at least one finite row"),
        (lambda: FIGURE_2.evolve([0], [0.2, 0.1]), "increasing"),
        (lambda: FIGURE_2.evolve([0], np.inf), "steps of"),
        (lambda: FIGURE_2.evolve([[0, 0]], np.arange(1e4)), "more than 2 GB"),
        (lambda: FIGURE_2.evolve([0], 0, [-1]), "sample_weight"),
        (lambda: FIGURE_2.G(-1), "radius"),
        (lambda: FIGURE_2.regime(4), "dimensions"),
    ],
)
def test_bad_input_gets_an_error_that_names_it(call, message):
    with pytest.raises(ValueError, match=message):
        call()

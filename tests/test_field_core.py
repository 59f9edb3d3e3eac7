"""The C++ stages of the field against literal versions of the equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal, special

import field_oracles as slow
from dynaclust import _core

core = _core.field
RUNNER = _core.Runner()
SHAPES = [(1,), (3,), (150,), (1, 40), (40, 1), (10, 10), (19, 70), (2, 3, 4), (9, 11, 13)]
BALANCED = [(1.3, 0.1, 3), (2.6, -0.1, 3)]


def noise(shape, seed=0):
    return np.random.default_rng(seed).random(shape, dtype=np.float32)


def hills(shape, seed=0):
    """A smooth input that is zero over about half of the grid."""
    smooth = ndimage.gaussian_filter(noise(shape, seed), 2) - np.float32(0.5)
    return np.maximum(smooth / abs(smooth).max(), 0)


def gaussians(terms):
    return core.Kernel([core.Gaussian(*term) for term in terms])


@pytest.mark.parametrize("shape", SHAPES)
def test_convolution_is_the_sum_over_cells(shape):
    kernel = core.Kernel(
        [core.Gaussian(0.9, 2.0), core.Gaussian(3.1, -1.5)], [core.Ball(4.5, 0.01)], -0.002
    )
    weights = (
        slow.gaussian_weights(shape, 0.9, 2.0)
        + slow.gaussian_weights(shape, 3.1, -1.5)
        + slow.ball_weights(shape, 4.5, 0.01)
        - 0.002
    )
    source = noise(shape)
    result = core.convolve(source, kernel, RUNNER)
    assert_allclose(result.ravel(), weights @ source.ravel(), atol=1e-5)


@pytest.mark.parametrize("shape", [(300, 211), (3, 300, 70), (40, 41, 42)])
def test_bands_join_without_seams(shape):
    expected = ndimage.gaussian_filter(noise(shape), 2.2, mode="constant")
    assert_allclose(core.convolve(noise(shape), gaussians([(2.2,)]), RUNNER), expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(900,), (1, 300), (30, 40), (9, 10, 11)])
@pytest.mark.parametrize("sigma", [8.1, 23.7, 212, 1e5])
def test_a_wide_gaussian_is_close_to_the_exact_one(shape, sigma):
    source = np.zeros(shape)
    source.flat[[0, source.size // 3]] = 1
    distances = np.linalg.norm(slow.offsets(shape), axis=2)
    result = core.convolve(
        source, gaussians([(sigma, (2 * np.pi * sigma**2) ** (len(shape) / 2))]), RUNNER
    )
    assert_allclose(
        result.ravel(), slow.g(distances, sigma * 2**0.5) @ source.ravel(), atol=2 * 2e-4
    )


@pytest.mark.parametrize(
    ("shape", "radius", "tolerance"),
    [((5000,), 700, 1e-6), ((200, 220), 64, 1e-6), ((260, 300), 90, 0.005), ((50,) * 3, 20, 0.02)],
)
def test_a_wide_ball_is_close_to_the_exact_one(shape, radius, tolerance):
    source = (noise(shape) > 0.5) * 1.0
    ball = np.linalg.norm(np.indices([2 * radius + 1] * len(shape)) - radius, axis=0) <= radius
    result = core.convolve(source, core.Kernel(balls=[core.Ball(radius, 1)]), RUNNER)
    expected = signal.fftconvolve(source, ball, mode="same")
    assert_allclose(result, expected, atol=tolerance * expected.max())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("steepness", [0, 7.0])
def test_euler_steps_follow_equation_2_6(shape, steepness):
    terms = [(1.0, 2.0), (3.0, -1.8)]
    s, start = noise(shape), noise(shape, 1) * 8 - 4
    expected = slow.euler_states(
        sum(slow.gaussian_weights(shape, *term) for term in terms),
        *(s, start, 0.4, 0.5, 0.1, 12),
        theta=(lambda u: special.expit(steepness * u)) if steepness else slow.heaviside,
    )
    field = core.Integrator(core.Dynamics(gaussians(terms), 0.4, 0.5, 0.1, steepness), s, start)
    changes = [field.step(RUNNER) for _ in range(12)]
    assert_allclose(field.state(), expected[-1], atol=1e-5)
    assert changes[-1] == pytest.approx(abs(expected[-1] - expected[-2]).max(), abs=1e-5)


@pytest.mark.parametrize("shape", [(30,), (7, 9), (4, 5, 6), (1, 8)])
def test_binning_shares_each_weight_linearly(shape):
    random = np.random.default_rng(0)
    cells = random.random((200, len(shape))) * (np.array(shape) - 1)
    cells[:2] = np.zeros(len(shape)), np.array(shape) - 1
    weights = random.random(200)
    points = np.vstack([5 + 0.25 * cells, np.full((3, len(shape)), [[np.nan], [-1], [1e300]])])
    counts = core.bin_points(points, np.r_[weights, 1, 1, 1], shape, [5] * len(shape), 0.25, RUNNER)
    assert_allclose(counts, slow.binned(cells, weights, shape), atol=0.01)
    assert counts.sum() == pytest.approx(weights.sum(), rel=1e-5)


def test_whole_weights_equal_repeated_points_in_any_order():
    random = np.random.default_rng(0)
    points, weights = random.random((90_000, 2)), random.integers(0, 4, 90_000)
    repeated = random.permutation(np.repeat(points, weights, axis=0))
    frame = (11, 11), (0, 0), 0.1, RUNNER
    assert_array_equal(
        core.bin_points(points, weights, *frame), core.bin_points(repeated, [], *frame)
    )


@pytest.mark.parametrize(
    "shape", [*SHAPES, (64,), (5, 128), (600, 300), (70, 50, 64), (2, 900, 99)]
)
@pytest.mark.parametrize("excited_share", [0, 0.3, 0.6, 1])
def test_regions_are_the_connected_components(shape, excited_share):
    state = np.float32(excited_share) - noise(shape)
    expected, expected_count = ndimage.label(state > 0)
    labels, count = core.label_regions(state, RUNNER)
    assert count == expected_count
    assert_array_equal(labels, expected - 1)


@pytest.mark.parametrize("shape", [(60,), (14, 15), (6, 7, 5)])
def test_climbing_is_steepest_ascent(shape):
    state = ndimage.gaussian_filter(noise(shape), 1)
    expected = [slow.peak_above(state, cell) for cell in slow.positions(shape)]
    peaks = core.peaks_above(state, np.arange(state.size), RUNNER)
    assert_array_equal(peaks, np.ravel_multi_index(np.transpose(expected), shape))


def test_a_flat_top_is_one_peak():
    assert set(core.peaks_above(np.ones((5, 6)), np.arange(30), RUNNER)) == {0}


def every_stage(shape, runner):
    s = hills(shape)
    wide = core.Kernel([core.Gaussian(1.1, 2), core.Gaussian(30, -2)], [core.Ball(3, 0.01)], -1e-6)
    results = []
    for steepness in (0, 5):
        field = core.Integrator(core.Dynamics(wide, 0.1, 1, 0.3, steepness), s, s - 0.1)
        results += [np.array([field.step(runner) for _ in range(3)]), field.state()]
    return [*results, core.label_regions(field.state(), runner)[0]]


@pytest.mark.parametrize("shape", [(1001,), (7, 13), (611, 437), (67, 61, 71)])
def test_every_instruction_set_and_thread_count_gives_the_same_bits(shape):
    expected, usual = every_stage(shape, _core.Runner(1)), _core.active_isa()
    try:
        for isa in _core.supported_isas():
            _core.use_isa(isa)
            for result, wanted in zip(every_stage(shape, RUNNER), expected, strict=True):
                assert result.tobytes() == wanted.tobytes()
    finally:
        _core.use_isa(usual)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: _core.use_isa("mmx"), "may be one of: baseline"),
        (lambda: core.convolve(np.ones((2,) * 4), gaussians([]), RUNNER), "1, 2 or 3 dimensions"),
        (lambda: core.convolve(np.ones(0), gaussians([]), RUNNER), "from 1 to"),
        (lambda: core.convolve(np.ones(3), gaussians([(np.nan,)]), RUNNER), "sigma"),
        (lambda: core.peaks_above(np.ones(3), [3], RUNNER), "no cell 3"),
        (lambda: core.bin_points([0.5], [np.inf], [2], [0], 1, RUNNER), "finite"),
        (lambda: core.Integrator(core.Dynamics(gaussians([]), 0, 1, 2), [0], [0]), "unstable"),
        (lambda: core.Integrator(core.Dynamics(gaussians([]), 0, 1, 1), [0], [0, 0]), "2 values"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

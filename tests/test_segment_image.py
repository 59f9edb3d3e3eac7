import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

from dynaclust import segment_image

ROW, COLUMN = np.indices((128, 160))
TRUTH = 1 * (np.hypot(ROW - 40, COLUMN - 40) < 25) + 2 * ((abs(ROW - 80) < 30) & (COLUMN > 95))
GREYS = [0.3, 0.6, 0.9]
EQUALLY_BRIGHT = [[0.5, 0.5, 0.5], [0.8, 0.35, 0.35], [0.35, 0.35, 0.8]]


def picture(shades, noise):
    clean = np.array(shades)[TRUTH]
    return clean + np.random.default_rng(0).normal(0, noise, clean.shape)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("shades", [GREYS, EQUALLY_BRIGHT])
def test_shapes_are_found(shades, noise):
    labels = segment_image(picture(shades, noise))
    assert adjusted_rand_score(TRUTH.ravel(), labels.ravel()) > 0.98
    assert [ndimage.label(labels == label)[1] for label in range(labels.max() + 1)] == [1, 1, 1]
    assert (np.diff(np.bincount(labels.ravel())) <= 0).all()


def test_type_range_and_threads_do_not_matter():
    image = (picture(GREYS, 0.05).clip(0, 1) * 255).astype(np.uint8)
    labels = segment_image(image, n_jobs=1)
    for other in (image.astype(np.uint16) * 257, image / 255, image * 1e-9 + 5, image[..., None]):
        assert (segment_image(other) == labels).mean() > 0.999


def test_small_objects_that_never_fire_as_one_are_found():
    discs = ndimage.label(np.hypot(ROW % 32 - 16, COLUMN % 32 - 16) < 6)[0]
    labels = segment_image(np.random.default_rng(0).normal(0.6 * (discs > 0), 0.1))
    assert labels.max() == 20
    assert adjusted_rand_score(discs.ravel(), labels.ravel()) > 0.9


@pytest.mark.parametrize("noise", [0, 0.05, 0.1])
@pytest.mark.parametrize(("pitch", "radius"), [(16, 6), (32, 13)])
def test_crowded_objects_are_found(pitch, radius, noise):
    discs, count = ndimage.label(np.hypot(*(np.indices((128, 160)) % pitch - pitch // 2)) < radius)
    labels = segment_image(np.random.default_rng(0).normal(discs > 0, noise))
    centres = labels[pitch // 2 :: pitch, pitch // 2 :: pitch]
    assert len(np.unique(centres)) == count
    assert labels.max() <= count + 4


@pytest.mark.parametrize("side", [760, 780, 800])
def test_a_mosaic_is_found_at_any_size(side):
    down, across = np.indices((side, side)) // 20
    rng = np.random.default_rng(0)
    labels = segment_image(rng.normal(rng.random((40, 40, 3))[down, across], 0.02))
    assert adjusted_rand_score((40 * down + across).ravel(), labels.ravel()) > 0.9


@pytest.mark.parametrize("corner", [9, 13, 20])
def test_the_ringing_of_a_jpeg_makes_no_segments(corner, tmp_path):
    pixels = np.zeros((50, 60, 3), dtype=np.uint8)
    pixels[corner : corner + 20, corner : corner + 20] = 200, 0, 90
    Image.fromarray(pixels).save(tmp_path / "square.jpg")
    labels = segment_image(np.array(Image.open(tmp_path / "square.jpg")))
    assert (labels == (pixels[..., 0] > 0)).mean() > 0.99


def test_a_hot_pixel_hides_nothing():
    image = picture(GREYS, 0.05)
    image[5, 5] = 1e9
    assert adjusted_rand_score(TRUTH.ravel(), segment_image(image).ravel()) > 0.98


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((1, 1)),
        np.ones((9, 1, 3)),
        ROW + COLUMN,
        np.random.default_rng(0).random((300, 300)),
    ],
)
def test_flat_shaded_and_noisy_images_are_one_segment(image):
    np.testing.assert_array_equal(segment_image(image), np.zeros(image.shape[:2]))


def test_the_settings_do_what_they_say():
    faint = picture([0.5, 0.515, 1.0], 0)
    assert [segment_image(faint, sensitivity=s).max() + 1 for s in (1, 4)] == [2, 3]
    assert segment_image(picture(GREYS, 0), min_size=2500).max() + 1 == 2
    dots = (ROW % 16 < 5) & (COLUMN % 16 < 5)
    assert segment_image(dots, smoothing=0, min_size=4).max() == 80


def test_the_coins_are_found():
    coins = pytest.importorskip("skimage.data").coins()
    sizes = np.bincount(segment_image(coins).ravel())[1:]
    assert ((sizes[:24] > 1000) & (sizes[:24] < 3500)).sum() == 24
    assert sizes[24:].sum() < 200


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros(5), "height by width"),
        (np.zeros((0, 5)), "height by width"),
        ([[0, np.nan]], "row 0, column 1"),
        ([["a"]], "real numbers"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "above the limit"),
    ],
)
def test_errors_name_the_cause(image, message):
    with pytest.raises(ValueError, match=message):
        segment_image(image)


@pytest.mark.parametrize("colour", [(130, 40, 240), (50, 70, 250), (250, 160, 240)])
@pytest.mark.parametrize("quality", [75, 90])
def test_patches_that_ripples_fence_off_rejoin_their_surroundings(colour, quality, tmp_path):
    pixels = np.where((TRUTH > 0)[..., None], colour, 128).astype(np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.jpg", quality=quality)
    labels = segment_image(np.array(Image.open(tmp_path / "a.jpg")))
    assert adjusted_rand_score(TRUTH.ravel(), labels.ravel()) > 0.97

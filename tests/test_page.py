"""The page to explore. Those tests that need a browser skip without Chromium."""

import lzma
import re
import shutil
import sys

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import dynaclust as dc
from dynaclust.cli import main
from saved_models import FOLDER

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(np.repeat([[0, 0], [4, 0], [20, 9], [24, 9]], 200, axis=0), 0.8)
MARKUP = "</script><img src=x onerror=alert(1)> &amp; %{x}"
CHART = "document.getElementById('clusters')"
DOTS = f"{CHART}._fullData[0]"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def explore(browser, tmp_path):
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent))

    def opened(model=None, rows=None):
        if model is not None:
            dc.explore(model, rows, tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector(".gtitle")
        return page

    yield opened
    page.close()
    assert faults == []


def drawn_labels(page):
    cells, labels = page.evaluate(
        f"[{DOTS}.customdata.map((row) => row[0]), Array.from({DOTS}.marker.color)]"
    )
    return list(map(int, cells)), labels


def listed(page, column):
    """As the table shows it, below the heading."""
    cells = page.locator(".y-column").nth(column).locator("[id^=cells] .cell-text")
    return cells.all_text_contents()


def hovered(page, dot):
    place = page.evaluate(
        f"""() => {{
        const {{xaxis, yaxis}} = {CHART}._fullLayout, box = {CHART}.getBoundingClientRect()
        return [box.x + xaxis._offset + xaxis.l2p({DOTS}.x[{dot}]),
                box.y + yaxis._offset + yaxis.l2p({DOTS}.y[{dot}])]}}"""
    )
    page.mouse.move(*place, steps=2)
    page.wait_for_selector(".hovertext")
    return page.locator(".hovertext .line").all_text_contents()


def test_the_slider_gives_the_hierarchy_s_cuts(explore):
    model = dc.FieldClustering().fit(X)
    page = explore(model, X)
    assert page.text_content(".gtitle").startswith("Resolution 1:")
    steps = page.locator(".slider-label").all()
    assert len(steps) > 1
    rail = page.locator(".slider-rail-touch-rect").bounding_box()
    for step in steps:
        box, resolution = step.bounding_box(), step.text_content()
        page.mouse.click(box["x"] + box["width"] / 2, rail["y"] + 5)
        page.wait_for_selector(f".gtitle:has-text('Resolution {resolution}:')")
        cut = model.hierarchy_.cut(resolution=float(resolution))
        rows, labels = drawn_labels(page)
        assert len(rows) == len(X)
        assert labels == cut[rows].tolist()
        assert listed(page, 1)[:10] == list(map(str, np.bincount(cut[cut >= 0])))[:10]


def test_confidence_is_listed(explore):
    model = dc.FieldClustering().fit(X)
    confidences = [f"{each:.2f}" for each in model.summary()["confidence"]]
    assert listed(explore(model, X), 2) == confidences


def test_text_stays_text_in_the_table_on_the_axes_and_on_hover(explore):
    table = pl.DataFrame({MARKUP: X[:, 0], "$$y$$": X[:, 1], "<b>note</b>": [MARKUP] * len(X)})
    page = explore(dc.FieldClustering().fit(table[:, :2]), table)
    assert "</script><img" in "".join(listed(page, 3))
    assert [page.text_content(f".{axis}title") for axis in "xy"] == [MARKUP, "$$y$$"]
    lines = hovered(page, 0)
    row = int(re.match(r"Row (\d+)", lines[0])[1])
    assert lines[1:3] == [f"<b>note</b>: {MARKUP}", f"{MARKUP}: {X[row, 0]:.10g}".replace("-", "−")]
    assert page.locator("img, b").count() == 0


def test_many_rows_are_sampled_and_keep_their_labels(explore):
    table = np.vstack([RANDOM.normal(size=(150_000, 2)), RANDOM.normal(30, 0.1, (40, 2))])
    model = dc.FieldClustering().fit(table)
    page = explore(model, table)
    assert "100,000 of 150,040 rows" in page.text_content(".gtitle-subtitle")
    rows, labels = drawn_labels(page)
    assert labels == model.labels_[rows].tolist()
    row, label = re.findall(r"\d+", hovered(page, len(rows) - 1)[0])
    assert int(label) == model.labels_[int(row)] > 0


FIELD = dc.NeuralField(dc.DifferenceOfGaussians(1, 0.2, 0.7, 2), h=0.16, input_sigma=0.2, margin=1)
OTHERS = {
    "six steps": lambda: (dc.FieldClustering(field=FIELD).fit(X / 3), X / 3),
    "spiking": lambda: (dc.SpikingClustering().fit(X), X),
    "a count": lambda: (dc.FieldClustering(3).fit(X), X),
    "one column": lambda: (dc.FieldClustering().fit(X[:, :1]), X[:, :1]),
    "wide": lambda: (dc.FieldClustering().fit(np.c_[X, X**2]), np.c_[X, X**2]),
    "new rows": lambda: (dc.FieldClustering().fit(X), X[::3]),
    "one row": lambda: (dc.FieldClustering().fit(X[:1]), X[:1]),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_every_model_opens_at_its_own_labels(explore, kind):
    model, table = OTHERS[kind]()
    rows, labels = drawn_labels(explore(model, table))
    assert len(rows) == len(table)
    assert labels == model.predict(table)[rows].tolist()


def test_a_model_of_version_1_is_cut_by_count(tmp_path):
    (tmp_path / "model").write_bytes(
        lzma.decompress((FOLDER / "version1/grid.model.xz").read_bytes())
    )
    dc.explore(dc.load(tmp_path / "model"), X[:77], tmp_path / "page.html")
    assert "n_clusters = 2: 2 clusters" in (tmp_path / "page.html").read_text("utf-8")


def test_long_text_does_not_swell_the_page(tmp_path):
    rows = RANDOM.normal(size=(60_000, 2))
    table = pl.DataFrame({"x": rows[:, 0], "y": rows[:, 1], "text": ['<"語>' * 99] * len(rows)})
    dc.explore(dc.FieldClustering().fit(rows), table, tmp_path / "page.html")
    assert 10e6 < (tmp_path / "page.html").stat().st_size < 15e6


def test_what_is_wrong_is_named(tmp_path, monkeypatch):
    model = dc.FieldClustering().fit(X)
    with pytest.raises(ValueError, match="a row for each fitted row"):
        dc.explore(model, np.ones((5, 3)), tmp_path / "page.html")
    with pytest.raises(ValueError, match="coordinates has 5"):
        dc.explore(model, X, tmp_path / "page.html", coordinates=X[:5])
    monkeypatch.setitem(sys.modules, "plotly", None)
    with pytest.raises(ImportError, match=r"pip install .*\[page\]"):
        dc.explore(model, X, tmp_path / "page.html")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def reported(tmp_path, monkeypatch):
    """The labelled rows of two files that were filtered and pooled."""
    monkeypatch.chdir(tmp_path)
    table = pl.DataFrame({"name": [f"cell {at}" for at in range(800)], "x": X[:, 0], "y": X[:, 1]})
    table[::2].write_csv("a.csv")
    table[1::2].write_parquet("b.parquet")
    command = "cluster a.csv b.parquet --pool -q -o o.csv --report page.html --where x>0"
    assert main(command.split()) == 0
    return pl.read_csv("o.csv")


def test_the_command_s_page_holds_only_the_chosen_rows(reported, tmp_path):
    held = re.findall(r'name: (cell \d+)"', (tmp_path / "page.html").read_text("utf-8"))
    assert sorted(held) == sorted(reported["name"])


def test_the_command_s_page_keeps_cells_with_their_rows(reported, explore):
    page = explore()
    rows, labels = drawn_labels(page)
    assert labels == reported["cluster"][rows].to_list()
    cells = reported[rows]["file", "name"].rows()
    assert page.evaluate(f"{DOTS}.text") == [
        f"file: {file}<br>name: {name}" for file, name in cells
    ]

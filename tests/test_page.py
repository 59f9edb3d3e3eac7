"""The page to explore. Those tests that need a browser skip without Chromium and Playwright."""

import lzma
import re
import shutil
import sys

import numpy as np
import polars as pl
import pytest

import dynaclust as dc
from dynaclust.cli import main
from saved_models import FOLDER

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(np.repeat([[0, 0], [4, 0], [20, 9], [24, 9]], 200, axis=0), 0.8)
MARKUP = "</script><img src=x onerror=alert(1)> &amp; @x {{ 1 }}"
CHART = "Bokeh.documents[0].roots()[0]"
DOTS = f"{CHART}.renderers[0].data_source.data"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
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
        page.wait_for_selector("#drawn:not(:empty)")
        return page

    yield opened
    page.close()
    assert faults == []


def drawn_labels(page):
    rows, clusters = page.evaluate(
        f"""() => {{
        const rows = [...Bokeh.documents[0].all_models].find((each) => each.data?.row).data.row
        return [{DOTS}.at.map((at) => rows[at]), {DOTS}.cluster]}}"""
    )
    return rows, [-1 if cluster == "noise" else int(cluster) for cluster in clusters]


def test_the_slider_gives_the_hierarchy_s_cuts(explore):
    model = dc.FieldClustering().fit(X)
    page = explore(model, X)
    assert page.inner_text("h1").startswith("Resolution 1:")
    steps = int(page.get_attribute("#resolution", "max")) + 1
    assert steps > 1
    for step in range(steps):
        page.locator("#resolution").fill(str(step))
        resolution = float(re.match(r"Resolution ([\d.]+)", page.inner_text("h1"))[1])
        cut = model.hierarchy_.cut(resolution=resolution)
        rows, labels = drawn_labels(page)
        assert len(rows) == len(X)
        assert labels == cut[rows].tolist()
        sizes = page.locator("td:nth-child(2)").all_inner_texts()
        assert sizes == list(map(str, np.bincount(cut[cut >= 0])))


def test_confidence_is_listed_if_the_model_has_it(explore):
    model = dc.FieldClustering().fit(X)
    page, summary = explore(model, X), model.summary()
    assert page.is_visible("th:nth-child(3)") == ("confidence" in summary)
    listed = [text for text in page.locator("td:nth-child(3)").all_text_contents() if text]
    assert listed == [f"{each:.2f}" for each in summary.get_column("confidence", default=[])]


def test_text_stays_text_in_the_table_on_the_axes_and_on_hover(explore):
    table = pl.DataFrame({MARKUP: X[:, 0], "$$y$$": X[:, 1], "<b>note</b>": [MARKUP] * len(X)})
    page = explore(dc.FieldClustering().fit(table[:, :2]), table)
    assert MARKUP in page.inner_text("tbody")
    assert page.evaluate(f"{CHART}.left[0].axis_label.type") == "PlainText"
    place = page.evaluate(
        f"""() => {{
        const view = Bokeh.index.get_one({CHART}), box = view.el.getBoundingClientRect()
        const {{x_scale, y_scale}} = view.frame
        return [box.x + x_scale.compute({DOTS}.x[0]), box.y + y_scale.compute({DOTS}.y[0])]}}"""
    )
    page.mouse.move(*place, steps=2)
    page.wait_for_selector(".bk-tooltip-row-value")
    assert MARKUP in page.locator(".bk-tooltip-row-value").all_inner_texts()
    assert page.locator("img, b").count() == 0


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
    assert 5e6 < (tmp_path / "page.html").stat().st_size < 15e6


def test_what_is_wrong_is_named(tmp_path, monkeypatch):
    model = dc.FieldClustering().fit(X)
    with pytest.raises(ValueError, match="a row for each fitted row"):
        dc.explore(model, np.ones((5, 3)), tmp_path / "page.html")
    with pytest.raises(ValueError, match="coordinates has 5"):
        dc.explore(model, X, tmp_path / "page.html", coordinates=X[:5])
    monkeypatch.setitem(sys.modules, "bokeh", None)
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
    held = re.findall(r'"(cell \d+)"', (tmp_path / "page.html").read_text("utf-8"))
    assert sorted(held) == sorted(reported["name"])


def test_the_command_s_page_keeps_cells_with_their_rows(reported, explore):
    page = explore()
    rows, labels = drawn_labels(page)
    assert labels == reported["cluster"][rows].to_list()
    rows, files, names = page.evaluate(
        """() => {
        const {data} = [...Bokeh.documents[0].all_models].find((each) => each.data?.row)
        return [[...data.row], data.cell0, data.cell1]}"""
    )
    assert list(zip(files, names, strict=True)) == reported[rows]["file", "name"].rows()

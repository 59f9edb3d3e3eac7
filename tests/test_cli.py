import csv
import datetime
import gzip
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.spatial.distance import cdist

import dynaclust as dc
from dynaclust.cli import main
from dynaclust.cli.example import example_points
from dynaclust.files import limits

GROUP = np.repeat([0, 1], [180, 120])
POINTS = np.random.default_rng(0).normal(12.0 * GROUP[:, None], 1, (300, 2)).round(3)
NOTES = ["=1+1", 'a "b", c', "Zoë\nM", "", "1.50", "http://example.org"]
ROWS = [[f"{i:03}", NOTES[i % 6], f"{x:.3f}", f"{y:.3f}"] for i, (x, y) in enumerate(POINTS)]
HEADER = ["id", "note", "x", "y"]
PROGRAM = [sys.executable, "-m", "dynaclust"]


def write(name, rows, header=HEADER, encoding="utf-8", **dialect):
    with Path(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows([header, *rows])


def parse(text, **dialect):
    return list(csv.reader(io.StringIO(text), **dialect))


def labels_in(text):
    return np.array([int(row[-1]) for row in parse(text)[1:]])


def assert_finds_the_groups(labels):
    assert np.mean(labels == GROUP) > 0.9
    assert not np.any(labels == 1 - GROUP)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("in.csv", ROWS)
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(command, code=0):
        returned = main(command.split())
        streams = capsys.readouterr()
        assert returned == code, streams.err
        return streams

    return run


@pytest.mark.parametrize("method", ["field", "spiking", "second-order"])
def test_cluster_plot_save_and_predict(run, method):
    out, err = run(f"cluster in.csv --method {method} --plot a.png --save a.model")
    assert [row[:-1] for row in parse(out)] == [HEADER, *ROWS]
    assert parse(out)[0][-1] == "cluster"
    assert_finds_the_groups(labels_in(out))
    for said in ["300 rows and 2 columns: x, y", "id (identifier)", "unscaled", "2 clusters"]:
        assert said in err
    assert Image.open("a.png").width > 1000
    assert run("predict a.model in.csv -q") == (out, "")
    assert_array_equal(dc.load("a.model").labels_, labels_in(out))


def test_the_example_has_its_six_clusters(run):
    run("example -o points.csv")
    assert "6 clusters; " in run("cluster points.csv").err


def test_labels_are_those_of_python(run):
    expected = dc.FieldClustering(3).fit(dc.read_table("in.csv")).labels_
    assert_array_equal(labels_in(run("cluster in.csv --clusters 3").out), expected)


@pytest.mark.parametrize(
    ("source", "output"),
    [("big.csv", "o.csv"), ("big.parquet", "o.parquet"), ("parts", "out/"), ("big.npy", "o.csv")],
)
def test_streaming_gives_the_labels_of_a_fit_in_memory(run, monkeypatch, source, output):
    points = example_points(20_000) * [1, 1000]
    points[::997, 0] = np.nan
    frame = pl.DataFrame(points, schema=["a", "b"])
    frame.write_csv("big.csv"), frame.write_parquet("big.parquet"), np.save("big.npy", points)
    Path("parts").mkdir()
    for index, part in enumerate(frame.iter_slices(1700)):
        part.write_parquet(f"parts/{index}.parquet")
    expected = labels_in(run("cluster big.csv").out)
    assert expected.max() >= 3

    for name, value in {"BLOCK_BYTES": 70_000, "BLOCK_CELLS": 4999}.items():
        monkeypatch.setattr(limits, name, value)
    monkeypatch.setattr("dynaclust.data.rows.limits.SPOOL_CELLS", 4999)
    monkeypatch.setattr("dynaclust.data.rows.limits.SPOOL_BYTES", 9000)
    monkeypatch.setattr("dynaclust.data.rows.spool.SpooledRows.loaded", None)
    run(f"cluster {source} -o {output} --save a.model")
    written = pl.read_csv(output) if output == "o.csv" else pl.read_parquet(output)
    assert_array_equal(written, np.c_[points, expected])
    assert_array_equal(labels_in(run(f"predict a.model {source} -c 1,2").out), expected)


@pytest.mark.parametrize(
    ("options", "said"), [("--metric cityblock", "in parts"), ("--method spiking", "a sample")]
)
def test_a_table_too_large_for_memory_off_the_grid(run, monkeypatch, options, said):
    monkeypatch.setattr("dynaclust.data.rows.limits.WHOLE_FIT_BYTES", 450_000)
    monkeypatch.setattr("dynaclust.data.rows.limits.MOST_SAMPLE_ROWS", 40)
    out, err = run(f"cluster in.csv {options} --plot a.png")
    assert said in err
    assert_finds_the_groups(labels_in(out))


def test_the_sample_for_spiking_follows_the_seed_and_not_the_order(run, monkeypatch):
    monkeypatch.setattr("dynaclust.data.rows.limits.WHOLE_FIT_BYTES", 200_000)
    write("back.csv", POINTS[::-1].tolist(), ["x", "y"])

    def neurons(name, seed):
        run(f"cluster {name} --method spiking --seed {seed} --save a.model")
        return set(map(tuple, dc.load("a.model").model_.neurons.index.points.tolist()))

    assert neurons("in.csv", 1) == neurons("back.csv", 1) != neurons("in.csv", 2)


def test_unlike_units_are_standardised_here_and_in_predictions(run):
    income = np.random.default_rng(1).normal(50_000, 9000, 300).round()
    rows = np.column_stack([POINTS[:, 0], income])
    write("a.csv", rows.tolist(), ["age", "income"])
    out, err = run("cluster a.csv --save a.model")
    assert "Standardised" in err
    assert_finds_the_groups(labels_in(out))
    write("b.csv", rows[:, ::-1].tolist(), ["INCOME", "Age"])
    assert_array_equal(labels_in(run("predict a.model b.csv").out), labels_in(out))
    assert_array_equal(dc.load("a.model").predict(dc.read_table("a.csv")), labels_in(out))
    assert "no column 'age'" in run("predict a.model in.csv", 1).err


@pytest.mark.parametrize(
    ("names", "stretch", "options", "said"),
    [
        (["x", "y"], 50, "", "unscaled: they are coordinates"),
        (["PC1", "PC2"], 1000, "", "components"),
        (["a", "b"], 2, "", "like spreads"),
        (["a", "b"], 50, "", "spreads differ"),
        (["a [s]", "b [kg]"], 1, "", "different units"),
        (["a", "b"], 50, "--scale none", "unscaled"),
        (["x", "y"], 1, "--scale standard", "Standardised"),
        (["x", "y"], 1, "--scale minmax", "from 0 to 1"),
    ],
)
def test_scaling(run, names, stretch, options, said):
    points = POINTS * [stretch, 1]
    write("a.csv", points.tolist(), names)
    assert said in run(f"cluster a.csv --save a.model {options}").err
    scaled = dc.load("a.model").scaling_.apply(points)
    if said == "from 0 to 1":
        np.testing.assert_allclose([scaled.min(0), scaled.max(0)], [[0, 0], [1, 1]])
    elif said in ("Standardised", "spreads differ", "different units"):
        np.testing.assert_allclose([scaled.mean(0), scaled.std(0)], [[0, 0], [1, 1]], atol=1e-9)
    else:
        assert_array_equal(scaled, points)


def test_a_stray_value_does_not_decide_the_scaling(run):
    write("a.csv", [*POINTS.tolist(), [-1e12, 0]], ["a", "b"])
    assert "unscaled" in run("cluster a.csv").err


def test_degrees_across_the_date_line_with_longitude_first(run):
    places = np.column_stack([(POINTS[:, 0] + 360) % 360 - 180, POINTS[:, 1]])
    write("a.csv", places.tolist(), ["lon", "lat"])
    assert_finds_the_groups(labels_in(run("cluster a.csv --metric haversine").out))


@pytest.mark.parametrize("method", ["field", "spiking"])
def test_a_row_with_an_empty_cell_stays(run, method):
    write("a.csv", [["x1", "", "", "2"], *ROWS])
    out, err = run(f"cluster a.csv --method {method}")
    assert parse(out)[1] == ["x1", "", "", "2", "-1"]
    assert err.count("warning") == 1
    assert_array_equal(labels_in(out)[1:], labels_in(run(f"cluster in.csv --method {method}").out))


def test_an_earlier_cluster_column_is_kept(run):
    write("a.csv", [[*row[2:], 7, 8] for row in ROWS], ["x", "y", "cluster_old", "cluster"])
    out, err = run("cluster a.csv")
    assert parse(out)[0] == ["x", "y", "cluster_old", "cluster_old_old", "cluster"]
    assert parse(out)[1][2:4] == ["7", "8"]
    assert "Kept the earlier column 'cluster'" in err


def test_a_european_file_comes_back_european(run):
    rows = [[*row[:2], *(cell.replace(".", ",") for cell in row[2:])] for row in ROWS]
    write("a.csv", rows, encoding="cp1252", delimiter=";")
    run("cluster a.csv -c X,Y -o out.csv")
    text = Path("out.csv").read_text("utf-8")
    assert text[0] == "\ufeff"
    written = parse(text[1:], delimiter=";")[1:]
    assert [row[:-1] for row in written] == rows
    assert [int(row[-1]) for row in written] == labels_in(run("cluster in.csv").out).tolist()


def test_output_formats(run):
    expected = run("cluster in.csv").out
    for name in ["o.tsv.gz", "o.parquet", "o.npy", "parts/"]:
        run(f"cluster in.csv -o {name}")
    unpacked = gzip.decompress(Path("o.tsv.gz").read_bytes()).decode()
    assert parse(unpacked, delimiter="\t") == parse(expected)
    assert_array_equal(np.load("o.npy"), labels_in(expected))
    for frame in map(pl.read_parquet, ["o.parquet", "parts"]):
        assert frame["id"][7] == "007"
        assert_array_equal(frame["x", "y", "cluster"], np.c_[POINTS, labels_in(expected)])


def test_text_stays_text_in_a_workbook(run):
    run("cluster in.csv -o o.xlsx")
    rows = list(openpyxl.load_workbook("o.xlsx").active.rows)
    assert [(cell.value, cell.data_type) for cell in rows[1][:2]] == [("000", "s"), ("=1+1", "s")]
    assert (rows[5][1].value, rows[5][1].number_format) == (1.5, "0.00")
    assert rows[6][1].hyperlink is None
    assert rows[1][2].value == POINTS[0, 0]
    assert_array_equal(labels_in(run("cluster o.xlsx").out), [row[-1].value for row in rows[1:]])


def test_a_workbook_keeps_its_types_and_formats(run):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 1, 2)
    book.active.append(["id", "when", "x", "y"])
    for x, y in POINTS:
        book.active.append([7, day, x, y])
    book.active["A2"].number_format = "000"
    book.save("a.xlsx")
    assert parse(run("cluster a.xlsx").out)[1][:2] == ["007", "2024-01-02"]
    run("cluster a.xlsx -o o.xlsx")
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert (sheet["A2"].value, sheet["A2"].number_format, sheet["B2"].value) == (7, "000", day)


def test_a_list_column_is_an_embedding(run):
    pl.DataFrame({"id": np.arange(300) + 2**60, "v": POINTS.tolist()}).write_parquet("a.parquet")
    out = run("cluster a.parquet").out
    assert parse(out)[1][:2] == [str(2**60), "[{},{}]".format(*POINTS[0])]
    assert_finds_the_groups(labels_in(out))


def test_distances(run):
    names = [f"s{i:03}" for i in range(300)]
    matrix = cdist(POINTS, POINTS).round(4).tolist()
    write("d.csv", [[name, *row] for name, row in zip(names, matrix, strict=True)], ["", *names])
    assert "say --distances" in run("cluster d.csv", 1).err
    out = run("cluster d.csv --distances --plot d.pdf --save d.model").out
    assert [row[0] for row in parse(out)] == ["name", *names]
    assert_finds_the_groups(labels_in(out))
    assert Path("d.pdf").read_bytes().startswith(b"%PDF")
    assert_array_equal(labels_in(run("predict d.model d.csv").out), labels_in(out))


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "deep.tif"])
def test_segment(run, name):
    square = np.pad(np.ones((20, 20), dtype=np.uint8), ((10, 20), (25, 15)))
    deep = square.astype(np.uint16) * 90 + 40_000
    Image.fromarray(
        deep if name == "deep.tif" else square[..., None] * np.uint8([200, 0, 90])
    ).save(name, **{"quality": 100, "subsampling": 0} if name == "a.jpg" else {})
    assert "2 segments in 60 x 50" in run(f"segment {name} -o o.png --plot p.png").err
    assert np.mean(np.asarray(Image.open("o.png")) == square) > 0.98


def test_image_faults(run, monkeypatch):
    page = Image.fromarray(np.arange(900, dtype=np.uint8).reshape(30, 30))
    page.save("stack.tif", save_all=True, append_images=[page.rotate(90)])
    assert "--page" in run("segment stack.tif -o o.png", 1).err
    assert_array_equal(dc.read_image("stack.tif", page=2), page.rotate(90))
    page.save("a.png")
    Path("cut.png").write_bytes(Path("a.png").read_bytes()[:60])
    assert "cut short" in run("segment cut.png -o o.png", 1).err
    assert "not a PNG" in run("segment in.csv -o o.png", 1).err
    monkeypatch.setattr(limits, "MAX_PIXELS", 899)
    assert "above the limit" in run("segment a.png -o o.png", 1).err


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("cluster absent.csv", "absent.csv: No such file"),
        ("cluster in.csv -c x,z", "no column 'z'"),
        ("cluster in.csv -c x,note", "line 2, column 'note'"),
        ("cluster in.csv -o ./in.csv", "overwrite the input"),
        ("cluster in.csv -o o.csv --save o.csv", "overwrite the file of --output"),
        ("cluster in.csv -o no/o.csv", "folder does not exist"),
        ("cluster in.csv -o o.docx", "must end in"),
        ("cluster in.csv -o .", "not empty"),
        ("cluster in.csv --plot a.txt", "--plot needs"),
        ("cluster in.csv --metric taxi", "metric must be one of"),
        ("cluster in.csv --encoding klingon", "not a known text encoding"),
        ("cluster in.csv --clusters 5000", "--clusters"),
        ("cluster in.csv --distances", "in.csv: "),
        ("predict in.csv in.csv", "not a dynaclust model"),
    ],
)
def test_mistakes_end_with_a_message_and_no_files(run, folder, command, said):
    out, err = run(command, 1)
    assert said in err
    assert not out
    assert [file.name for file in folder.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    "command", ["", "cluster", "cluster a -k 0", "cluster a --distances -c x", "segment a.png"]
)
def test_wrong_usage_exits_with_2(command):
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    assert stop.value.code == 2


@pytest.mark.parametrize("name", ["o.csv", "o.parquet", "o.xlsx"])
@pytest.mark.parametrize(("fault", "code"), [(KeyboardInterrupt, 130), (OSError("disk full"), 1)])
def test_a_failed_write_leaves_the_earlier_output(run, folder, monkeypatch, name, fault, code):
    def fail_at_the_end(blocks, stage, job):
        yield from blocks
        raise fault

    Path(name).write_text("earlier")
    monkeypatch.setattr("dynaclust.files.writing.with_progress", fail_at_the_end)
    run(f"cluster in.csv -o {name}", code)
    assert Path(name).read_text() == "earlier"
    assert {file.name for file in folder.iterdir()} == {"in.csv", name}


def test_pipes_and_a_reader_that_leaves_early():
    example = subprocess.run([*PROGRAM, "example", "--rows", "20000"], capture_output=True).stdout
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "cluster", "-", "-q"], **pipes) as process:
        process.stdin.write(example)
        process.stdin.close()
        assert process.stdout.readline() == b"x,y,cluster\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", ["numpy", "polars"]),
        ("cluster in.csv -o o.csv --save a.model", ["sklearn", "scipy", "matplotlib", "tifffile"]),
    ],
)
def test_only_what_is_needed_is_imported(command, unwanted):
    traced = [sys.executable, "-X", "importtime", *PROGRAM[1:], *command.split()]
    log = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint(unwanted)


def test_verbose_prints_the_table_in_python(capsys):
    dc.SpikingClustering(verbose=True).fit(POINTS)
    assert "2 clusters; " in capsys.readouterr().err


def test_a_cluster_across_the_date_line_stays_whole_by_default(run):
    write("a.csv", np.column_stack([POINTS[:, 0] % 360 - 180, POINTS[:, 1]]), ["Longitude", "lat"])
    result = run("cluster a.csv --save a.model")
    assert_finds_the_groups(labels_in(result.out))
    assert "on the sphere" in result.err
    assert run("predict a.model a.csv").out == result.out
    assert "on the sphere" not in run("cluster a.csv --metric euclidean").err


def test_cellprofiler_s_counters_are_not_measurements(run):
    rows = [[i // 100 + 1, i % 100 + 1, *point] for i, point in enumerate(POINTS)]
    write("a.csv", rows, ["ImageNumber", "ObjectNumber", "Area", "Intensity"])
    assert "2 columns: Area, Intensity" in run("cluster a.csv").err


@pytest.mark.parametrize("name", ["o.csv", "o.csv.gz", "o.parquet", "o/", "o.xlsx", "o.npy"])
def test_a_full_disk_is_one_line_of_error(folder, name):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [*PROGRAM, "cluster", "in.csv", "-q", "-o", name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert [file.name for file in folder.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(("columns", "groups"), [(2, 12), (4, 6), (10, 3)])
@pytest.mark.parametrize("units", [1, 1000])
def test_groups_that_widen_their_column_are_not_squeezed(run, columns, groups, units):
    random = np.random.default_rng(0)
    group, rows = random.integers(groups, size=1500), random.normal(size=(1500, columns))
    rows[:, 0] += 15 * group
    rows[:, 1] *= units
    write("a.csv", rows.tolist(), list("abcdefghij"[:columns]))
    assert ("unscaled" in run("cluster a.csv --save a.model").err) == (units == 1)
    within = dc.load("a.model").scaling_.apply(rows)[group == 0].std(axis=0)
    assert within.max() < 2 * within.min()

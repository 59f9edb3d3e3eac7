"""Transforms, filters, several files, summaries and scores."""

import shlex
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import dynaclust as dc
from dynaclust.cli import main
from dynaclust.data.rows import limits as row_limits
from dynaclust.files import limits

GROUP = np.random.default_rng(1).permutation(np.repeat([0, 1], [240, 160]))
POINTS = np.random.default_rng(0).normal(12.0 * GROUP[:, None], 1, (400, 2)).round(3)
TABLE = pl.DataFrame(
    {
        "n": np.arange(400),
        "code": [f"{i % 50:03}" for i in range(400)],
        "a": POINTS[:, 0],
        "b": POINTS[:, 1],
        "Kind of": ["T", "B"] * 200,
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("in.csv")


@pytest.fixture
def run(capsys):
    def run(command, code=0):
        try:
            returned = main(shlex.split(command))
        except SystemExit as stop:
            returned = stop.code
        said = capsys.readouterr().err
        assert returned == code, said
        return said

    return run


@pytest.fixture(params=["whole", "in blocks"])
def sizes(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(limits, "BLOCK_BYTES", 1000)
        monkeypatch.setattr(limits, "BLOCK_CELLS", 100)
        monkeypatch.setattr(row_limits, "SPOOL_CELLS", 64)
        monkeypatch.setattr(row_limits, "SPOOL_BYTES", 1000)


def read(name):
    return pl.read_csv(name, schema_overrides={"code": pl.String})


def fitted(points, **parameters):
    return dc.FieldClustering(**parameters).fit(points)


@pytest.mark.parametrize(
    ("name", "raw", "function"),
    [
        ("arcsinh:5", 5 * np.sinh(POINTS), lambda values: np.arcsinh(values / 5)),
        ("log", 10**POINTS, np.log10),
    ],
)
def test_a_transform_comes_first_and_is_saved(run, sizes, name, raw, function):
    table = pl.DataFrame(raw, ["a", "b"])
    table.write_parquet("raw.parquet")
    run(f"cluster raw.parquet --transform {name} -o o.parquet --save m --plot p.png")
    expected = fitted(function(raw)).labels_
    assert pl.read_parquet("o.parquet").equals(table.with_columns(cluster=expected))
    run("predict m raw.parquet -o again.npy")
    assert_array_equal(np.load("again.npy"), expected)
    assert_array_equal(dc.load("m").predict(table), expected)
    run(f"cluster raw.parquet --transform {name} --scale standard -o o.npy --save m")
    assert_allclose(dc.load("m").scaling_.unit, function(raw).std(axis=0))


def test_rows_without_a_logarithm_are_counted(run):
    said = run("cluster in.csv --transform log -o o.npy")
    lost = (POINTS <= 0).any(axis=1)
    assert f"{lost.sum()} rows with a value of 0 or less" in said
    assert set(np.load("o.npy")[lost]) == {-1}


@pytest.mark.parametrize(
    ("where", "same"),
    [
        ("A > 0.5 AND \"kind of\" = 'T'", (pl.col("a") > 0.5) & (pl.col("Kind of") == "T")),
        ("code <> '007' AND n % 3 <> 0", (pl.col("code") != "007") & (pl.col("n") % 3 != 0)),
        ("b < AVG(b)", pl.col("b") < pl.col("b").mean()),
    ],
)
def test_where_is_as_if_the_file_had_only_those_rows(run, sizes, where, same):
    expected = TABLE.filter(same)
    expected = expected.with_columns(cluster=fitted(expected["a", "b"]).labels_)
    TABLE.write_parquet("in.parquet")
    for name in ("in.csv", "in.parquet"):
        run(f"cluster {name} --where {shlex.quote(where)} -o o.csv --save m")
        assert read("o.csv").equals(expected)
    run(f"predict m in.csv --where {shlex.quote(where)} -o again.csv")
    assert read("again.csv").equals(expected)


def test_where_reads_numbers_as_they_were_typed(run):
    lines = [f"{a};{b};{['1,5', 'NaN', '', '0,5'][i % 4]}" for i, (a, b) in enumerate(POINTS)]
    Path("in.csv").write_text("\n".join(["x;y;q", *lines]).replace(".", ","))
    run("cluster in.csv --where 'q > 1' -o o.csv --scores")
    written = pl.read_csv("o.csv", separator=";", decimal_comma=True)
    assert written["q"].to_list() == [1.5] * 100
    assert written["membership"].dtype == pl.Float64


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--where 'a >'", 1, "not an SQL condition"),
        ("--where 'c > 1'", 1, "no column 'c'"),
        ("--where 'a + 1'", 1, "true or false"),
        ("--where 'a > 99'", 1, "none of the 400 rows"),
        ("--where 'code > 1'", 1, "cannot be worked out"),
        ("--transform arcsinh", 1, "arcsinh:C"),
        ("--transform arcsinh:0", 1, "above 0"),
        ("--resolution 2 -k 2", 2, "not both"),
        ("--scores --method spiking", 2, "need --method field"),
        ("--scores -o o.npy", 1, "labels alone"),
        ("--summary in.csv", 1, "would overwrite"),
        ("--summary s.npy", 1, "--summary needs"),
        ("other.csv", 1, "-o FOLDER/"),
        ("other.csv -o .", 1, "would overwrite the input"),
        ("./in.csv -o out/", 1, "named twice"),
        ("other.csv --pool -o out/", 1, "other.csv"),
    ],
)
def test_a_wrong_request_is_named_and_writes_nothing(run, options, code, words):
    assert words in run(f"cluster in.csv {options}", code)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_resolution_is_the_estimators(run):
    run("example -o e.csv --rows 1500")
    run("cluster e.csv --resolution 0.2 -o o.npy --save m")
    assert dc.load("m").resolution == 0.2
    assert_array_equal(np.load("o.npy"), fitted(dc.read_table("e.csv"), resolution=0.2).labels_)


def test_scores_are_the_estimators(run, sizes):
    TABLE.with_columns(Membership=pl.lit("old")).write_csv("in.csv")
    run("cluster in.csv --scores -o o.csv --save m")
    run("predict m in.csv --scores -o o.xlsx")
    model, written = fitted(POINTS), read("o.csv")
    assert written.columns[-4:] == ["Membership_old", "cluster", "membership", "outlier_score"]
    expected = np.column_stack([model.labels_, model.probabilities_, model.outlier_scores_])
    assert_allclose(written[:, -3:].to_numpy(), expected, atol=1e-6)
    cells = list(openpyxl.load_workbook("o.xlsx").active.values)[1:]
    assert_allclose([row[-3:] for row in cells], expected, atol=1e-6)


@pytest.mark.parametrize("method", ["field", "second-order"])
def test_the_summary_is_in_the_datas_units(run, sizes, method):
    pl.DataFrame(POINTS * [1, 1e3] + [1e9, 0], ["t [s]", "size"]).write_csv("in.csv")
    run(f"cluster in.csv --method {method} -o o.csv --summary s.csv")
    summary, rows = read("s.csv"), read("o.csv")
    assert summary["cluster"].to_list() == list(range(rows["cluster"].max() + 1)) != []
    assert ("lifetime" if method == "field" else "stability") in summary.columns
    for line in summary.iter_rows(named=True):
        own = rows.filter(cluster=line["cluster"])[:, :2].to_numpy()
        assert (line["size"], line["share"]) == (len(own), len(own) / 400)
        assert_allclose([line["t [s]"], line["size_2"]], own.mean(axis=0), rtol=1e-12)
        assert_allclose([line["t [s]_sd"], line["size_sd"]], own.std(axis=0), rtol=1e-6)


def test_the_summary_takes_longitudes_the_short_way_round(run):
    places = np.random.default_rng(0).normal([180.5, 10], 1, (400, 2))
    pl.DataFrame({"lon": (places[:, 0] + 180) % 360 - 180, "lat": places[:, 1]}).write_csv("in.csv")
    run("cluster in.csv -k 1 --no-noise -o o.csv --summary s.parquet")
    line = pl.read_parquet("s.parquet").row(0, named=True)
    assert_allclose([line["lon"] + 360, line["lat"]], places.mean(axis=0))
    assert_allclose(line["lon_sd"], places[:, 0].std())


def test_distances_have_a_summary_and_scores(run):
    np.save("d.npy", cdist(POINTS, POINTS))
    run("cluster d.npy --distances --scores -o o.csv --summary s.csv")
    rows = read("o.csv").filter(pl.col("cluster") >= 0)
    assert_array_equal(read("s.csv")["size"], np.bincount(rows["cluster"]))
    assert rows["membership"].min() > 0


def test_files_are_clustered_one_by_one_past_a_bad_one(run):
    Path("day2").mkdir()
    TABLE[:300].write_csv("day2/in.csv")
    TABLE[100:].write_parquet("=b.parquet")
    Path("bad.fcs").write_text("FCS3.0    and no more")
    files = "in.csv bad.fcs day2/in.csv gone.csv =b.parquet"
    said = run(f"cluster {files} -o out/ --summary s.xlsx --save out/m -q", 1)
    assert "bad.fcs: this FCS file is damaged" in said
    assert "2 of 5 files failed: bad.fcs, gone.csv" in said
    assert len(list(Path("out").iterdir())) == 6
    assert_array_equal(read("out/in.csv")["cluster"], fitted(POINTS).labels_)
    assert_array_equal(read("out/day2_in.csv")["cluster"], fitted(POINTS[:300]).labels_)
    last = pl.read_parquet("out/=b.parquet")["cluster"]
    assert_array_equal(last, dc.load("out/=b.m").labels_)
    names = openpyxl.load_workbook("s.xlsx").active["A"]
    assert {cell.value for cell in names} == {"file", "in.csv", "day2/in.csv", "=b.parquet"}
    assert {cell.data_type for cell in names} == {"s"}


def test_a_file_beside_the_inputs_is_not_overwritten(run):
    for name in ("in.npy", "more.npy"):
        np.save(name, POINTS)
    assert "in.csv is there already" in run("cluster in.npy more.npy -o .", 1)
    assert read("in.csv").equals(TABLE)
    for _ in range(2):
        run("cluster in.npy more.npy -o out/")


def test_pooled_files_share_their_clusters(run, sizes):
    TABLE[:150].write_csv("one.csv")
    TABLE[150:].select("b", "a", "n").write_parquet("two.parquet")
    files = "one.csv two.parquet --pool --where 'n <> 200'"
    assert "one.csv  two.parquet\n" in run(f"cluster {files} -o out/ --summary s.csv")
    expected = fitted(np.delete(POINTS, 200, axis=0)).labels_
    parts = {"one.csv": read("out/one.csv"), "two.parquet": pl.read_parquet("out/two.parquet")}
    assert_array_equal(np.concatenate([part["cluster"] for part in parts.values()]), expected)
    summary = read("s.csv")
    for name, part in parts.items():
        counts = np.bincount(part["cluster"] + 1, minlength=len(summary) + 1)[1:]
        assert_array_equal(summary[name], counts)
    for output, reader in [("all.csv", read), ("all.parquet", pl.read_parquet)]:
        run(f"cluster {files} -o {output}")
        together = reader(output)
        assert_array_equal(together["cluster"], expected)
        assert_array_equal(together["a"], np.delete(POINTS[:, 0], 200))
        assert together["file"].to_list() == ["one.csv"] * 150 + ["two.parquet"] * 249
        assert together["code"].null_count() == 249


@pytest.mark.parametrize("name", ["cluster", "Group", "order", "end", "date"])
def test_where_takes_a_column_whose_name_is_a_word_of_sql(name, tmp_path):
    rows = {"x": np.linspace(0, 1, 40), name: [0, 1] * 20, "who": [name] * 30 + ["other"] * 10}
    pl.DataFrame(rows).write_csv(source := tmp_path / "words.csv")
    where = f"{name.lower()} = 1 AND who IN ('{name}')"
    assert main(["cluster", str(source), "--where", where, "-o", str(tmp_path / "o.npy")]) == 0
    assert len(np.load(tmp_path / "o.npy")) == 15

"""Workbooks, Parquet and NumPy files, in and out."""

import csv
import datetime
import io
import random
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from PIL import Image

import dynaclust as dc
from dynaclust.cli import main

XY = np.array([[1.5, -2.25], [1234.5, 0.125], [3.0, 4.5], [-7.75, 8.0], [0.5, 9.5], [6.25, 1.5]])
FRAME = pd.DataFrame(XY, columns=["a", "b"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cluster(command):
    assert main(["cluster", "-q", *command.split()]) == 0


def written(name="o.csv"):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes come first"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "Survey"], [None, "x", "y", "when"]]:
        sheet.append(row)
    for x, y in XY:
        sheet.append([None, x, str(y).replace(".", ","), datetime.date(2024, 1, 2)])
    book.save(tmp_path / "a.xlsx")
    assert_array_equal(dc.read_table(tmp_path / "a.xlsx"), XY)
    with pytest.raises(ValueError, match=r"no sheet .other.; .* --sheet: Sheet, Data"):
        dc.read_table(tmp_path / "a.xlsx", sheet="other")
    sheet["B6"] = "#DIV/0!"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="row 6, column 'x': '#DIV/0!'"):
        dc.read_table(tmp_path / "a.xlsx", sheet="data")


def test_parquet_files_folders_and_lists(tmp_path):
    frame = pl.DataFrame({"id": range(6), "x": XY[:, 0], "y": XY[:, 1], "who": ["a"] * 6})
    for index in range(6):
        frame[index].write_parquet(tmp_path / f"part.{index * 3}.parquet")
    assert_array_equal(dc.read_table(tmp_path), XY)
    pl.DataFrame({"v": XY.tolist(), "w": XY[:, 0]}).write_parquet(tmp_path / "lists.pq")
    assert_array_equal(dc.read_table(tmp_path / "lists.pq", "v"), XY)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4"])
def test_arrays(tmp_path, dtype):
    np.save(tmp_path / "a.npy", np.asfortranarray(XY, dtype))
    values = dc.read_table(tmp_path / "a.npy").to_numpy()
    assert_array_equal(values, XY)
    assert values.itemsize == np.dtype(dtype).itemsize


def test_pickled_array_is_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}]]))
    with pytest.raises(ValueError, match="NumPy array of numbers"):
        dc.read_table(tmp_path / "a.npy")


def test_a_strict_workbook_and_one_that_needs_zip64(monkeypatch):
    FRAME.to_excel("plain.xlsx", index=False, engine="xlsxwriter")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("strict.xlsx", "w") as strict:
        for name in plain.namelist():
            text = plain.read(name).decode()
            for part in ("spreadsheetml", "officeDocument"):
                text = text.replace(
                    f"schemas.openxmlformats.org/{part}/2006", f"purl.oclc.org/ooxml/{part}"
                )
            strict.writestr(name, text)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 500)
    cluster("strict.xlsx -o o.xlsx")
    assert_array_equal(dc.read_table("o.xlsx"), XY)


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_without_results_are_not_data(engine, capsys):
    FRAME.assign(c=[f"=A{row}/B{row}" for row in range(2, 8)]).to_excel(
        "f.xlsx", index=False, engine=engine
    )
    with pytest.raises(ValueError, match="6 formulas never got a result"):
        dc.read_table("f.xlsx")
    cluster("f.xlsx -c a,b -o o.csv")
    assert written()[0]["c"] == "=A2/B2"
    assert "formulas" in capsys.readouterr().err


def test_a_formula_gives_its_stored_result():
    with xlsxwriter.Workbook("f.xlsx") as book:
        sheet = book.add_worksheet()
        for row in range(5):
            sheet.write(row, 0, row + 0.5)
            sheet.write_formula(row, 1, f"=A{row + 1}*3-1.5", None, 3 * row)
    assert dc.read_table("f.xlsx")["column_2"].to_list() == [0, 3, 6, 9, 12]


def test_a_sheet_that_is_too_large_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save("far.xlsx")
    with pytest.raises(ValueError, match="limit"):
        dc.read_table("far.xlsx")


def test_a_workbook_changes_no_cell():
    cells = {
        "key": (Decimal("12345678901234567890"), "12345678901234567890"),
        "old": (datetime.date(1850, 3, 4), "1850-03-04"),
        "zoned": (datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC), "2024-01-02T00:00:00+00:00"),
        "day": (datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2)),
        "long": (0.1 + 0.2, 0.1 + 0.2),
        "endless": (np.inf, "inf"),
        "markup": ("<r>bold</r>", "<r>bold</r>"),
        "spaces": ("  a ", "  a "),
    }
    columns = {name: [given] * 6 for name, (given, _) in cells.items()}
    pl.DataFrame(columns | {"a": XY[:, 0]}).write_parquet("t.parquet")
    cluster("t.parquet -c a -o o.xlsx")
    row = [cell.value for cell in openpyxl.load_workbook("o.xlsx").active[2]]
    assert row[:-2] == [kept for _, kept in cells.values()]


def test_a_workbook_s_line_ends_and_errors_come_out_as_they_show():
    FRAME.assign(note="x\r\ny", fault="#REF!").to_excel("t.xlsx", index=False, engine="xlsxwriter")
    cluster("t.xlsx -o o.xlsx")
    cluster("o.xlsx -o o.csv")
    assert (written()[0]["note"], written()[0]["fault"]) == ("x\r\ny", "#REF!")


def test_partition_keys_are_kept_as_spelt_and_not_clustered():
    for site, year in [("007", 2020), ("a%2Fb", 2021), ("__HIVE_DEFAULT_PARTITION__", 2022)]:
        part = Path(f"run=3/data/lot={year}/site={site}/p.parquet")
        part.parent.mkdir(parents=True)
        FRAME.to_parquet(part)
    assert dc.read_table("run=3/data").columns == ["a", "b"]
    cluster("run=3/data -o o.parquet")
    assert pl.read_parquet("o.parquet").drop("a", "b", "cluster")[::6].rows() == [
        (2020, "007"),
        (2021, "a/b"),
        (2022, None),
    ]


@pytest.mark.parametrize(
    ("log", "name"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_folder_with_superseded_files_is_refused(log, name):
    Path("t", log).parent.mkdir(parents=True)
    Path("t", log).touch()
    Path("t/data").mkdir()
    FRAME.to_parquet("t/data/p.parquet")
    for place in ("t", "t/data"):
        with pytest.raises(ValueError, match=name):
            dc.read_table(place)


def test_parts_may_differ_in_types_and_columns():
    Path("t").mkdir()
    FRAME.assign(note=None, dose=1).to_parquet("t/0.parquet")
    FRAME[["b", "a"]].assign(note="x", dose=1.5, more="y").to_parquet("t/1.parquet")
    assert_array_equal(dc.read_table("t", "a,b"), np.r_[XY, XY])
    cluster("t -c a,b -o o.csv")
    assert [(r["note"], r["dose"], r["more"]) for r in written()[::6]] == [
        ("", "1.0", ""),
        ("x", "1.5", "y"),
    ]


BYSTANDERS = {
    "1970-01-01T00:00:00.000000+0000": pa.array([0] * 6, pa.timestamp("us", "+05:30")),
    '{"k":"78"}': pa.array([{"k": b"x"}] * 6),
    "2020-01": pa.array(pd.period_range("2020-01", periods=6, freq="M")),
    '{"left":0,"right":1}': pa.array(pd.interval_range(0, 6)),
    "[]": pa.array([[1.5] * length for length in range(6)]),
    "{b'k': 1}": pa.array([[(b"k", 1)]] * 6, pa.map_(pa.binary(), pa.int64())),
    "7879": pa.array([b"xy"] * 6),
    "": pa.nulls(6),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("spelt", BYSTANDERS)
def test_unusual_columns_beside_the_numbers(spelt):
    pq.write_table(pa.table({"a": XY[:, 0], "^b$": XY[:, 1], "*": BYSTANDERS[spelt]}), "t.parquet")
    assert_array_equal(dc.read_table("t.parquet"), XY)
    for name in ("o.csv", "o.xlsx", "o.parquet"):
        cluster(f"t.parquet -o {name}")
    assert written()[0]["*"] == spelt
    assert pq.read_table("o.parquet")["*"].to_pylist() == BYSTANDERS[spelt].to_pylist()


def test_a_list_is_the_default_only_if_it_could_be_an_embedding():
    wide = np.random.default_rng(0).random((6, 8))
    FRAME.assign(v=list(wide)).to_parquet("t.parquet")
    assert_array_equal(dc.read_table("t.parquet"), wide)
    FRAME.assign(v=list(wide[:, :3])).to_parquet("t.parquet")
    with pytest.raises(ValueError, match="--columns v or --columns a,b"):
        dc.read_table("t.parquet")


def test_records_of_many_fields_and_any_type():
    others = [np.arange(6).astype(kind) for kind in ("M8[s]", "m8[h]", "M8[Y]", "S2", "c8", "?")]
    names = ["a", "b", *(f"a rather long name {i}" for i in range(600))]
    np.save("t.npy", np.rec.fromarrays([*XY.T, *others * 100], names=names))
    assert_array_equal(dc.read_table("t.npy", "a,b"), XY)
    cluster("t.npy -c a,b -o o.csv")
    assert list(written()[1].values())[2:7] == [
        "1970-01-01T00:00:01.000",
        "PT1H",
        "1971-01-01",
        "1",
        "(1+0j)",
    ]


def saved(kind):
    file = io.BytesIO()
    match kind:
        case "csv" | "gzip" | "bz2" | "xz":
            FRAME.to_csv(file, compression=None if kind == "csv" else kind)
        case "xlsx":
            FRAME.assign(day=datetime.date(2024, 1, 2)).to_excel(file)
        case "parquet":
            FRAME.to_parquet(file)
        case "npy":
            np.save(file, XY)
        case _:
            Image.fromarray(np.arange(900, dtype=np.uint16).reshape(30, 30)).save(file, kind)
    return file.getvalue()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", ["csv", "gzip", "bz2", "xz", "xlsx", "parquet", "npy", "png", "tiff"]
)
def test_damage_ends_in_a_result_or_a_message(kind):
    whole, pick, refused = saved(kind), random.Random(0), 0
    for _ in range(60):
        at = pick.randrange(len(whole))
        Path("t").write_bytes(whole[:at] + pick.choice([b"", pick.randbytes(3) + whole[at + 3 :]]))
        for read in (
            [dc.read_image] if kind in ("png", "tiff") else [dc.read_table, dc.read_distances]
        ):
            try:
                read("t")
            except ValueError as error:
                refused += str(error).startswith("t: ")
    assert refused > 10

import bz2
import datetime
import gzip
import random

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import dynaclust as dc
from dynaclust.files import limits

XY = np.array([[1.5, -2.25], [1234.5, 0.125], [3.0, 4.5], [-7.75, 8.0], [0.5, 9.5], [6.25, 1.5]])
CLEAN = "x,y\n" + "".join(f"{x},{y}\n" for x, y in XY)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.removeprefix("x,y\n")


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, **options):
        path = tmp_path / "table [1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return dc.read_table(path, columns, **options)

    return read


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", " \t  ").replace("\n", " \n   "),
    "savetxt": "# " + CLEAN.replace(",", " "),
    "spaces round cells": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "title": "Run 7 of 12\n" + CLEAN,
    "padded title": "Results;\n;\n" + EUROPEAN,
    "title with a comma": "Results, March\n\n" + CLEAN,
    "comments": "# Made: 2024-01-01\n# by a, b\n" + CLEAN + "# end\n",
    "units": "x,y\nnm,µm\n" + BODY,
    "groups above names": "Place,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n3", "\n\n  \n,\n3") + ",\n\n",
    "separator at each end": CLEAN.replace("\n", ",\n"),
    "separator after data only": "x,y\n" + BODY.replace("\n", ",\n"),
    "R row names": "x y\n" + "".join(f'"{i + 1}" {x} {y}\n' for i, (x, y) in enumerate(XY)),
    "data frame index": ",x,y\n" + "".join(f"{i * i},{x},{y}\n" for i, (x, y) in enumerate(XY)),
    "hash for a name": "#,x,y\n" + "".join(f"{i},{x},{y}\n" for i, (x, y) in enumerate(XY)),
    "hashes in names": "who,x,y,z\n"
    + "".join(f"{'# 3' if x == 3 else 'a'},{x},{y},b\n" for x, y in XY),
    "inch marks": "size,x,y\n" + "".join(f'5" disk,{x},{y}\n' for x, y in XY),
    "line breaks in cells": "note,x,y\n" + "".join(f'"a,\nb",{x},{y}\n' for x, y in XY),
}


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_numbers(read, name, block, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block)
    table = read(SPELLINGS[name])
    assert table.columns == ["x", "y"]
    assert_array_equal(table, XY)


@pytest.mark.parametrize("seed", range(200))
def test_random_layouts(read, seed):
    pick = random.Random(seed)
    width, height = pick.randint(1, 6), pick.randint(4, 30)
    values = np.random.default_rng(seed).normal(0, 10.0 ** pick.randint(0, 4), (height, width))
    places = pick.choice([1, 2, 4, 5])  # With three, 1,234 is in doubt.
    separator, mark = pick.choice([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."])
    rows = [[f"{value:.{places}f}" for value in row] for row in values]
    expected = np.array(rows, dtype=float)
    rows = [[cell.replace(".", mark) for cell in row] for row in rows]
    names = [f"größe{i}" for i in range(width)]
    headed = width == 1 or pick.random() < 0.7
    if pick.random() < 0.4:
        at = pick.randint(0, width)
        names.insert(at, "who")
        texts = ["Zoë", "Bo"] if separator == " " else ["Zoë M", '"a, b; c"', "7 up"]
        for row in rows:
            row.insert(at, pick.choice(texts))
    rows = [names] * headed + rows
    for _ in range(pick.randint(0, 2)):
        rows.insert(pick.randint(0, len(rows)), [""] * pick.choice([1, len(names)]))
    if headed and pick.random() < 0.5:
        rows[:0] = pick.choice([[["Survey"]], [["# made 2024"]], [["Plate 12 of 96"], [""]]])
    glue = separator + pick.choice(["", " "])
    text = "".join(glue.join(row) + pick.choice(["\n", "\r\n"]) for row in rows)
    table = read(text.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    assert_array_equal(table, expected)
    assert not headed or table.columns == [name for name in names if name != "who"]


def test_no_header(read):
    assert_array_equal(read(BODY), XY)
    assert_array_equal(read("My points\n" + BODY, "2"), XY[:, 1:])
    assert_array_equal(read("0,1\n" + BODY), XY)  # As pandas names an array's columns.


def test_one_column_of_decimal_commas(read):
    assert_array_equal(read("mass\n1,5\n2,25\n3,5\n"), [[1.5], [2.25], [3.5]])


def test_code_page_that_shows_only_late(read):
    text = "who,x\n" + "Ann,1.5\nBo,2.5\n" * 9000 + "José,3.5\n"
    assert read(text.encode("cp1252"))["x"][-1] == 3.5


def test_columns_by_case_unit_position_and_pattern(read):
    text = "X [nm],Größe,PC1,PC2\n1.5,2.5,3.5,4.5\n5.5,6.5,7.5,8.5\n"
    assert read(text, "GRÖSSE", "x").columns == ["Größe", "X [nm]"]
    assert read(text, "pc*,1").columns == ["PC1", "PC2", "X [nm]"]


def test_only_measurements_are_used(read, capsys):
    rows = [
        f"{i + 1},{7 * i % 5},00{i},Ann,{x},{y},0.{i},{i % 2},3,,{2 * i % 5}"
        for i, (x, y) in enumerate(XY)
    ]
    header = "n,cellID,plate,who,x,y,e_x,label,dose,blank,count\n"
    assert read(header + "\n".join(rows), verbose=True).columns == ["x", "y", "count"]
    said = capsys.readouterr().err
    for part in ["n (row numbers)", "cellID, plate (identifier)", "who (text)", "label (labels)"]:
        assert part in said


def test_gaps_and_totals_are_nan(read):
    table = read("who,x,y\n" + "a,,1.5\nb,2.5,NA\nc,3.5,4.5\nd,n/a,2\ne,1,3\nTotal,7,11\n")
    gap = np.nan
    assert_array_equal(table, [[gap, 1.5], [2.5, gap], [3.5, 4.5], [gap, 2], [1, 3], [gap, gap]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("4.5\n", "oops\n"), "line 4, column 'y': 'oops' is not a number"),
        (CLEAN.replace("1.5,-", "oops,-"), "line 2, column 'x'"),
        (CLEAN.replace("1.5,-2.25", "#DIV/0!,#DIV/0!"), "lines 1 and 2|line 2"),
        ('who,x\n"a\nb",1.5\n\nc,2.5\nd,x2\n', "line 6, column 'x'"),
        (BODY.replace("1.5,-", "oops,-"), "line 1, column 'column_1'"),
        (CLEAN.replace("3.0", "3,0"), "line 4 has 3 cells"),
        (CLEAN.replace(".", ","), "decimal commas"),
        (CLEAN.replace(",", " ").replace("3.0 ", ""), "line 4 has 1 cells"),
        ("x\ty\n1,234\t5\n2,345\t7\n1,111\t6\n", "--decimal"),
        ("x,y\nleft,right\n" + BODY, "lines 1 and 2 could each be the header; say --header-row"),
        ("2023,2024\n" + BODY, "--header-row"),
        (CLEAN.replace("0.5,", '"0.5,'), "line 6 opens a quotation mark"),
        ("", "empty"),
        ("x,y\n", "no rows"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"PAR1\x15\x04 and no more", "(?i)parquet"),
        (b"\x93NUMPY\x01\x00", "NumPy"),
        (bytes(range(256)) * 20, "text|numbers"),
    ],
)
def test_doubt_is_an_error_that_names_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize("cell", ["1.5x", "1e", "0x10", "1_0", "1.2.3", "1 2", "--1"])
def test_text_far_down_a_plain_column_is_reported(read, cell, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 2000)
    with pytest.raises(ValueError, match="line 1202, column 'y'"):
        read("x,y\n" + BODY * 200 + f"1,{cell}\n" + BODY)


def test_options_settle_doubt(read):
    assert read("x\ty\n1,234\t5\n2,345\t7\n", decimal=",")["x"].to_list() == [1.234, 2.345]
    assert read("x\ty\n1,234\t5\n2,345\t7\n", decimal=".")["x"].to_list() == [1234, 2345]
    assert read("2023,2024\n" + BODY, header_row=1).columns == ["2023", "2024"]
    assert len(read("2023,2024\n" + BODY, header_row=0)) == len(XY) + 1
    assert_array_equal(read("left,right\n" + CLEAN, "x", "y"), XY)
    assert_array_equal(read(CLEAN.replace(",", ":"), separator=":"), XY)
    assert read(CLEAN.replace("x", "ł").encode("cp1250"), encoding="cp1250").columns[0] == "ł"


def test_unknown_column_gets_a_suggestion(read):
    with pytest.raises(ValueError, match=r"no column 'xx' \(did you mean 'x'"):
        read(CLEAN, "xx")


def test_limits(read, monkeypatch):
    with pytest.raises(ValueError, match="columns is above the limit of 100,000"):
        read(("1," * limits.MAX_COLUMNS + "1\n") * 3)
    monkeypatch.setattr(limits, "MAX_ROW_BYTES", 100_000)
    with pytest.raises(ValueError, match="bytes in one line is above the limit"):
        read(gzip.compress(b"1" * 1_000_000))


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
    with pytest.raises(ValueError, match="the sheets are Sheet, Data"):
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

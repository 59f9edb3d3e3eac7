import bz2
import gzip
import lzma
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import dynaclust as dc
from dynaclust.files import limits

pytestmark = pytest.mark.filterwarnings("ignore:took line")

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
    "blank lines": CLEAN.replace("\n3", "\n\n  \n3") + "\n\n",
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "end-of-file mark": CLEAN + "\x1a",
    "code fence": "```csv\n" + CLEAN + "```\n",
    "Markdown": "|x|y|\n|---|:-:|\n" + "".join(f"| {x} | {y} |\n" for x, y in XY),
    "commented rules": "# ---- ----\n# x y\n# ---- ----\n" + BODY.replace(",", " "),
    "commented units": "# x y\n# nm nm\n# == ===\n" + BODY.replace(",", " "),
    "header quoted whole": '"x,y"\n' + BODY,
    "spaced header quoted whole": '"x y"\n' + BODY.replace(",", " "),
    "long preamble": "# A line about 1 thing, of 2.5\n" * 5000 + CLEAN,
    "settings above": "Exposure,100\nGain,2.5\nOperator,Ann\n\n" + CLEAN,
    "comment among rows": CLEAN.replace("\n3", "\n#paused, 5 min, ok\n# again\n3"),
    "MATLAB comments": "% made in 2020 by me\n% x y\n" + BODY.replace(",", " "),
    "NULs after names": "who,x,y\n" + "".join(f"Ann\0,{x},{y}\n" for x, y in XY),
    "xz": lzma.compress(CLEAN.encode()),
    "bzip2 at level 1": bz2.compress(CLEAN.encode(), 1),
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
    for _ in range(pick.randint(0, 2) * (len(names) > 1)):
        rows.insert(pick.randint(0, len(rows)), [""])
    if headed and pick.random() < 0.5:
        rows[:0] = pick.choice([[["Survey"]], [["# made 2024"]], [["Plate 12 of 96"], [""]]])
    glue = separator + pick.choice(["", " "])
    text = "".join(glue.join(row) + pick.choice(["\n", "\r\n"]) for row in rows)
    said = {"decimal": ","} if len(names) == 1 and mark == "," else {}  # Or they might be pairs.
    table = read(text.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), **said)
    assert_array_equal(table, expected)
    assert not headed or table.columns == [name for name in names if name != "who"]


def test_no_header(read):
    assert_array_equal(read(BODY), XY)
    assert_array_equal(read("My points\n" + BODY, "2"), XY[:, 1:])
    assert_array_equal(read("0,1\n" + BODY), XY)  # As pandas names an array's columns.


def test_a_name_may_recur_in_its_column(read):
    assert read("treatment,mass\ntreatment,1.5\ncontrol,2.5\n").columns == ["mass"]
    assert read("F,mass\nF,1.5\nM,2.5\n", "mass").columns == ["mass"]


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
    header = "n,cellID,plate,who,a,b,e_a,label,dose,blank,count\n"
    assert read(header + "\n".join(rows), verbose=True).columns == ["a", "b", "count"]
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
        ("who,a,b\n" + "Bo,1.5,2.5\n" * 5 + "Day, Di,3.5,4.5\n", "line 7 has 4 cells"),
        ("who a b\n" + "Bo 1.5 2.5\n" * 5 + "Di 3.5\n", "line 7 has 2 cells"),
        ("# Places\n1200,3000\n1250,3170\n", "could be one number or two"),
        ('"a,b"\n"12,34"\n"56,78"\n', "quoted whole"),
        ("who,a,b\nAnn,low,high\nBo,1.5,2.5\nCy,2.5,3.5\n", "line 2 has words"),
        ("s1,low,high\ns2,1.5,2.5\ns3,2.5,3.5\n", "line 1 could be names, or a row"),
        ("F,tiny\nM,1.5\nF,2.5\nM,3.5\n", "line 1 could be names, or a row"),
        ("Ann,unknown,unknown\nBo,1.5,2.5\nCy,2.5,3.5\n", "line 1, column 'column_2'"),
        ('who,a\n"Ann,1.5\nBo,2.5\nCy 5",3.5\nDi,4.5\n', "line 2 has a stray quotation mark"),
        (CLEAN.replace("\n3", "\n\nSecond run\n3"), "line 5, column 'x'"),
        ("2023,2024\n" + BODY, "--header-row"),
        (CLEAN.replace("0.5,", '"0.5,'), "line 6, column 'x'"),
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


UNITS = "K km/s arcmin mas/yr M_sun ppm mg/dL °C % a.u. Jy keV dex 1/s rpm day counts [nm] µm²"


@pytest.mark.parametrize("unit", UNITS.split())
@pytest.mark.parametrize("rule", ["", "------;--;----\n"])
def test_any_units_are_skipped(read, unit, rule):
    rows = "".join(f"star {i};{x};{y}\n" for i, (x, y) in enumerate(XY))
    table = read(f"#\n# A catalogue\n\nwho;near;far\n;{unit};kg\n{rule}{rows}")
    assert table.columns == ["near", "far"]
    assert_array_equal(table, XY)
    assert read(f"near,far\n{unit},kg\n{BODY}").columns == ["near", "far"]


def test_a_line_that_is_taken_for_units_is_named(read):
    with pytest.warns(UserWarning, match=r"took line 2 \(nm, s\) for units"):
        read("x,y\nnm,s\n" + BODY)


@pytest.mark.parametrize(
    "footer",
    [
        "\0\r\r\nVoxelSizeX : 0.097 µm\r\r\nSizeX : 3200\r\r\n\r\nROI List : \r\r\n",
        "SizeX: 3200\n",
        "\nThreshold@500\nOperator@Ann\n",
        "(6 rows)\n",
        "\nROI List :\nPolygon\n12@14\n",
        "\nMade by the camera of bench 3, in room 12\n" * 40,
    ],
)
@pytest.mark.parametrize("separator", "\t, ")
@pytest.mark.parametrize("name", ["", "s"])
def test_a_footer_is_not_rows(read, footer, separator, name, capsys):
    text = "n@x@y\n" + "".join(f"{name}{i}@{x}@{y}\n" for i, (x, y) in enumerate(XY)) + footer
    assert_array_equal(read(text.replace("@", separator).encode("cp1252"), verbose=True), XY)
    assert "below the table" in capsys.readouterr().err


def test_a_footer_that_a_spreadsheet_has_padded(read):
    assert_array_equal(read(CLEAN + ",\nSource: the registry,\n"), XY)


@pytest.mark.parametrize("above", ["", "# user locations\n", "Locations\n", "# x,y\n"])
@pytest.mark.parametrize("separator", ", ")
def test_whole_number_pairs_are_two_columns(read, above, separator):
    pairs = np.random.default_rng(0).integers(100, 999, (200, 2))
    text = above + "".join(f"{x},{y}\n" for x, y in pairs)
    assert_array_equal(read(text.replace(",", separator)), pairs)


@pytest.mark.parametrize("above", ["", "mass\n", "# mass\n"])
def test_a_fraction_that_begins_with_zero_shows_a_decimal_comma(read, above):
    assert_array_equal(read(above + "12,34\n5,06\n7,89\n"), [[12.34], [5.06], [7.89]])


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("shift_jis", "東京、大阪"),
        ("mac_roman", "Ångström"),
        ("cp1250", "Ťažký"),
        ("cp850", "Müller"),
    ],
)
def test_the_numbers_of_any_code_page_are_read(read, encoding, word):
    assert_array_equal(read(CLEAN.replace("\n", f",{word}\n").encode(encoding)), XY)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"% Plants\n@RELATION a\n@DATA\n1,2\n3,4\n", "ARFF"),
        (b"FCS3.0         256", "FCS"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"SIMPLE  =                    T", "FITS"),
        (b"ply\nformat ascii 1.0\n1 2 3\n", "PLY"),
        (b"ply \rformat ascii 1.0\r1 2 3\r", "PLY"),
        (b'{"x": 1, "y": 2}\n', "JSON"),
        ('{"x": 1, "y": 2}\n'.encode("utf-16"), "JSON"),
        (b"# .PCD v0.7\nVERSION 0.7\n", "PCD"),
        (b"\\fixlen = T\n|  ra| dec|\n|double|double|\n 1.5 2.5\n", "IPAC"),
        (b"\0" * 512 + b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"[[1, 2, 3],\n[4, 5, 6]]", "JSON"),
        (b'<?xml version="1.0"?>', "XML"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (b"\x28\xb5\x2f\xfd\x24", "Zstandard"),
        (b"%%MatrixMarket matrix\n3 3 1\n1 1 2.5\n", "Matrix Market"),
        (np.random.default_rng(0).bytes(5000), "not a text table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(read, start, name):
    with pytest.raises(ValueError, match=name):
        read(start)

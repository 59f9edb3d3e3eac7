"""Every record of a table gets one label and keeps its cells, or the file is refused."""

import csv
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import dynaclust as dc
from dynaclust.cli import main
from dynaclust.files import limits

# fmt: off
WORDS = [
    "Ann", "M", "kg", "-", "# 5", "#7", "#", "a b", "  indented", "left ", 'say "so"', '5" disk',
    '"', '"open', "a,b", "a;b", "a\tb", "two\nlines", "two\r\nlines", "a,\n\nb", "Zoë", "007",
    "=1+1", "", "Size: 3", "---", "C:\\runs",
]
# fmt: on


def with_the_csv_module(pick, header, rows):
    style = {
        "delimiter": pick.choice(",;\t|"),
        "quoting": pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    }
    with Path("t").open("w", newline="", encoding=pick.choice(["utf-8", "utf-16"])) as file:
        csv.writer(file, **style).writerows([header, *rows])


def with_pandas(pick, header, rows):
    frame = pd.DataFrame(rows, pick.sample(range(999), len(rows)), header)
    separator, mark = pick.choice([",.", ";,", "\t."])
    style = {"index": pick.random() < 0.5, "na_rep": pick.choice(["", "NA", "-"])}
    frame.to_csv("t", sep=separator, decimal=mark, **style)


def as_r_does(pick, header, rows):
    """write.csv, write.csv2 and write.table, which escapes with a backslash and omits a name."""
    separator, mark, escape = pick.choice([',."', ';,"', " .\\", "\t.\\"])
    if any('"' in cell and "\n" in cell for row in rows for cell in row if isinstance(cell, str)):
        escape = '"'

    def spelt(cell):
        if isinstance(cell, str):
            return '"' + cell.replace('"', escape + '"') + '"'
        return "NA" if cell is None else str(cell).replace(".", mark)

    if pick.random() < 0.5:
        header = [""] * (separator in ",;") + header
        rows = [[str(number), *row] for number, row in enumerate(rows, 1)]
    lines = [separator.join(map(spelt, row)) + "\n" for row in [header, *rows]]
    Path("t").write_bytes("".join(lines).encode())


def with_plain_tabs(pick, header, rows):
    """As most instruments and scripts write them: nothing is quoted."""
    for row in rows:
        row[:] = [
            cell.translate({9: 32, 10: 32, 13: 32}) if isinstance(cell, str) else cell
            for cell in row
        ]
    lines = [
        "\t".join("" if cell is None else str(cell) for cell in row) for row in [header, *rows]
    ]
    Path("t").write_bytes("".join(line + "\n" for line in lines).encode())


def random_table(pick):
    header = ["a", "b", "c"][: pick.randint(1, 3)] + ["who", "note"][: pick.randint(0, 2)]
    pick.shuffle(header)
    words, height = pick.sample(WORDS, 4), pick.randint(8, 40)
    rows = []
    for number in range(height):
        gaps = pick.choice(
            [0, 0, 0, 0.3, 1] if number in (0, 1, height - 1) else [0] * 9 + [0.3, 1]
        )
        row = {name: None if pick.random() < gaps else round(pick.gauss(0, 9), 4) for name in "abc"}
        row |= {"who": pick.choice(words), "note": pick.choice(words)}
        empty = gaps == 1 and pick.random() < 0.5
        rows.append([None if empty else row[name] for name in header])
    return header, rows


@pytest.mark.parametrize("write", [with_the_csv_module, with_pandas, as_r_does, with_plain_tabs])
def test_every_record_comes_back(write, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    refused = []
    for seed in range(60):
        pick = random.Random(seed)
        monkeypatch.setattr(limits, "BLOCK_BYTES", pick.choice([100, 1 << 20]))
        header, rows = random_table(pick)
        if write is with_plain_tabs and len(header) == 1:
            rows.append([1.5])  # A last empty cell would be a blank line at the end of the file.
        write(pick, header, rows)
        measured = [name for name in header if len(name) == 1]
        if main(["cluster", "t", "-q", "-o", "o.tsv", "-c", ",".join(measured)]):
            refused.append((seed, capsys.readouterr().err.splitlines()[-1]))
            continue
        expected = pd.DataFrame(rows, columns=header)
        numbers = expected[measured].to_numpy(float)
        assert_array_equal(dc.read_table("t", measured), numbers, f"seed {seed}")
        found = pd.read_csv("o.tsv", sep="\t", dtype=str, na_filter=False)
        assert len(found) == len(rows), seed
        assert (found["cluster"][np.isnan(numbers).any(axis=1)] == "-1").all(), seed
        for name in {"who", "note"}.intersection(header):
            typed = expected[name].notna()
            assert list(found[name][typed]) == list(expected[name][typed]), seed
    assert len(refused) <= 2, refused


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_rows_of_gaps_in_other_formats(tmp_path, suffix):
    frame = pd.DataFrame(np.random.default_rng(0).random((9, 2)).round(5), columns=["a", "b"])
    frame.iloc[[0, 4]] = np.nan
    write = frame.to_excel if suffix == ".xlsx" else frame.to_parquet
    write(tmp_path / f"t{suffix}", index=False)
    assert_array_equal(dc.read_table(tmp_path / f"t{suffix}"), frame)


@pytest.mark.parametrize("first", ["M,-,-", "# 1,,", ",,", "s1,NA,2.5", "#1,1.5,2.5"])
@pytest.mark.parametrize("header", ["who,a,b\n", ""])
def test_a_first_row_is_neither_units_nor_a_header(tmp_path, header, first):
    (tmp_path / "t").write_text(f"{header}{first}\nF,1.5,2.5\nM,3.5,4.5\nF,0.5,6.5\nM,2.5,1.5\n")
    assert len(dc.read_table(tmp_path / "t")) == 5

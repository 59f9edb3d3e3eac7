import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform

import dynaclust as dc
from dynaclust.files import limits

MATRIX = squareform(pdist(np.random.default_rng(0).random((5, 2)))).round(4)
NAMES = ["a", "b", "c", "d", "e"]
SHAPES = {
    "square": lambda i, j: True,
    "no diagonal": lambda i, j: i != j,
    "lower": lambda i, j: j <= i,
    "strictly lower": lambda i, j: j < i,
    "upper": lambda i, j: j >= i,
    "strictly upper": lambda i, j: j > i,
}


def spelt(shape="square", header=True, named=True, separator=",", names=NAMES, matrix=MATRIX):
    rows = [[""] * named + names] * header
    for i, row in enumerate(matrix):
        cells = [str(value) if SHAPES[shape](i, j) else "" for j, value in enumerate(row)]
        rows.append([names[i]] * named + cells)
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "d.txt").write_text(text)
        return dc.read_distances(tmp_path / "d.txt")

    return read


@pytest.mark.parametrize(
    ("shape", "header", "named", "separator"),
    [
        case
        for case in itertools.product(SHAPES, [True, False], [True, False], ",\t ;")
        if (case[0], case[3]) != ("no diagonal", " ")
    ],
)
def test_every_shape(read, shape, header, named, separator):
    text = spelt(shape, header, named, separator)
    found = read(text.replace(".", ",") if separator == ";" else text)
    assert_array_equal(found, MATRIX)
    assert found.names == (NAMES if header or named else list("12345"))


@pytest.mark.parametrize("shape", ["square", "strictly lower"])
def test_phylip_and_titles(read, shape):
    assert read("  5\n" + spelt(shape, header=False, separator="  ")).names == NAMES
    assert_array_equal(read("My distances\n\n" + spelt(shape)), MATRIX)


@pytest.mark.parametrize("names", [list("01234"), ["007", "12", "3", "40", "5"]])
def test_names_that_are_numbers(read, names):
    found = read(spelt(names=names))
    assert_array_equal(found, MATRIX)
    assert found.names == names


def test_names_with_spaces_between_tabs(read):
    names = [f"Site {number}" for number in range(5)]
    assert read(spelt(separator="\t", names=names)).names == names


def test_data_frames(tmp_path, read):
    frame = pd.DataFrame(MATRIX, NAMES, NAMES)
    assert_array_equal(read(pd.DataFrame(MATRIX).to_csv(index=False)), MATRIX)
    assert_array_equal(read(frame[NAMES[::-1]].to_csv(index_label="id", quoting=2)), MATRIX)
    frame.to_excel(tmp_path / "d.xlsx")
    assert dc.read_distances(tmp_path / "d.xlsx").names == NAMES
    np.save(tmp_path / "d.npy", squareform(MATRIX))
    assert_array_equal(dc.read_distances(tmp_path / "d.npy"), MATRIX)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spelt().replace(str(MATRIX[0, 2]), "9", 1), "symmetric.*row '[ac]', column '[ac]'"),
        (spelt().replace(str(MATRIX[1, 2]), "far", 1), "line 3, column 4: 'far' is not a number"),
        (spelt().replace(str(MATRIX[1, 2]), "", 1), "line 3, column 4 is empty"),
        (spelt(matrix=-MATRIX), "Negative"),
        (spelt(matrix=1 - MATRIX / 2), "similarities"),
        (spelt("lower", matrix=1 - MATRIX / 2), "similarities"),
        (spelt(matrix=MATRIX[:3]), "square or a triangle"),
        ("a,b\n" + "".join(f"{d},{d / 2}\n" for d in squareform(MATRIX)), "two columns"),
        ("", "fewer than two"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_the_result_can_be_fitted(read):
    model = dc.FieldClustering(metric="precomputed")
    assert_array_equal(model.fit_predict(read(spelt())), model.fit_predict(MATRIX))


def test_limit(read):
    with pytest.raises(ValueError, match="limit of 30,000"):
        read("0," * (limits.MAX_MATRIX_ITEMS + 100) + "0\n")


def test_microbiome(shared_data):
    path = shared_data / "real" / "microbiome_distances.tsv"
    frame = pd.read_csv(path, sep="\t", index_col=0)
    np.testing.assert_allclose(dc.read_distances(path), frame, rtol=1e-12)
    assert dc.read_distances(path).names == list(frame.index)


@pytest.mark.parametrize("shape", ["square", "strictly lower"])
@pytest.mark.parametrize("last", ["e", "Red deer", "Wildebeest", "Site 1", "Sample0001"])
@pytest.mark.parametrize("per_line", [2, 9])
def test_strict_and_wrapped_phylip(read, shape, last, per_line):
    names, text = [*NAMES[:-1], last], "    5\n"
    for i, name in enumerate(names):
        cells = [f"{value:.4f}" for j, value in enumerate(MATRIX[i]) if SHAPES[shape](i, j)]
        lines = ["  ".join(cells[at : at + per_line]) for at in range(0, len(cells), per_line)]
        text += f"{name:<10}" + "\n  ".join(lines) + "\n"
    found = read(text)
    assert_array_equal(found, MATRIX)
    assert found.names == names


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_a_column_of_distances(tmp_path, read, index, header):
    frame = pd.DataFrame({"x": squareform(MATRIX)}, range(1, 11))
    assert_array_equal(
        read(frame.to_csv(index=index, header=header, index_label="rownames")), MATRIX
    )
    frame.to_parquet(tmp_path / "d.parquet", index=index)
    assert_array_equal(dc.read_distances(tmp_path / "d.parquet"), MATRIX)
    with pytest.raises(ValueError, match="9 condensed distances"):
        read(frame[1:].to_csv(index=index, header=header))


def test_a_data_frame_in_parquet(tmp_path):
    pd.DataFrame(MATRIX, NAMES, NAMES).to_parquet(tmp_path / "d.parquet")
    found = dc.read_distances(tmp_path / "d.parquet")
    assert_array_equal(found, MATRIX)
    assert found.names == NAMES

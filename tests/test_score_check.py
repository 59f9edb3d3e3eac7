"""The check of recorded scores must fail when clustering gets worse or a set goes missing."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

BENCH = Path(__file__).parents[1] / "bench"
sys.path.append(str(BENCH))

from quality import command, record  # noqa: E402
from quality.score import LabelledSet, Method, agreement, outcome  # noqa: E402


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command, with seven small fields as its public data and a perfect method recorded."""
    monkeypatch.setitem(command.METHODS, "default", Method(lambda data, k: data.references[0]))
    monkeypatch.setenv("DYNACLUST_DATA", str(tmp_path))
    (tmp_path / "microscopy").mkdir()
    for k in range(2, 9):
        cluster = np.repeat(np.arange(1, k + 1), 60)
        rows = np.random.default_rng(k).normal(30 * np.c_[cluster % 3, cluster // 3])
        np.savetxt(
            tmp_path / f"microscopy/of{k}.csv", np.c_[rows, cluster], delimiter=",", header="x,y,c"
        )

    def run(*arguments):
        status = command.main([*arguments, "--file", str(tmp_path / "scores.json")])
        return status, capsys.readouterr().out

    run("record", "microscopy")
    return run


def test_what_was_recorded_passes(run):
    status, said = run("check", "microscopy")
    assert status == 0
    assert "1.0000 over 7 sets, recorded 1.0000" in said


def test_a_worse_method_fails_and_the_largest_falls_come_first(run, monkeypatch):
    merging = Method(lambda data, k: np.maximum(data.references[0], 1))
    monkeypatch.setitem(command.METHODS, "default", merging)
    status, said = run("check", "microscopy")
    assert status == 1
    named = [line.split()[0] for line in said.splitlines() if "fell from" in line]
    assert named == ["of2", "of3", "of4", "of5", "of6"]


def test_missing_and_unrecorded_sets_fail_until_they_are_recorded(run, tmp_path):
    (tmp_path / "microscopy/of2.csv").rename(tmp_path / "microscopy/new.csv")
    status, said = run("check", "microscopy")
    assert status == 1
    assert "recorded but missing: of2" in said
    assert "not recorded: new" in said
    run("record", "microscopy")
    assert run("check", "microscopy")[0] == 0


def test_empty_and_vanished_suites_fail(run, monkeypatch):
    assert run("check", "cytometry")[0] == 1
    monkeypatch.setattr(command, "RECORDED", {})
    status, said = run("check")
    assert status == 1
    assert "no longer exist: microscopy" in said


def test_without_the_folder_public_suites_are_skipped_and_keep_their_scores(
    run, tmp_path, monkeypatch
):
    public = command.RECORDED["microscopy"]
    sets = list(public.sets())
    own = command.Suite(lambda: sets)
    monkeypatch.setattr(command, "RECORDED", {"own": own, "microscopy": public})
    monkeypatch.setenv("DYNACLUST_DATA", str(tmp_path / "absent"))
    assert run("check")[0] == 1
    run("record")
    assert record.read(tmp_path / "scores.json").keys() == {"own", "microscopy"}
    status, said = run("check")
    assert status == 0
    assert "Skipping microscopy" in said
    with pytest.raises(SystemExit, match="2"):
        run("check", "microscopy")


def test_a_fall_reaches_the_exit_status(run, tmp_path):
    path = tmp_path / "scores.json"
    record.write(path, {"microscopy": record.read(path)["microscopy"] | {"of3": 1.1}})
    arguments = [sys.executable, BENCH / "quality", "check", "microscopy", "--file", path]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1
    assert "of3 fell from 1.100" in done.stdout


@pytest.mark.parametrize(
    ("a", "b", "passes"),
    [(0.4, 0.6, True), (0.499, 0.5, True), (0.497, 0.5, False), (np.nan, 1, False)],
)
def test_the_mean_decides(a, b, passes):
    assert record.compare({"a": 0.5, "b": 0.5}, {"a": a, "b": b})[0] == passes


def test_agreement_equals_a_count_of_pairs():
    rng = np.random.default_rng(0)
    reference = rng.integers(-2, 3, 200)
    labels = np.where(rng.random(200) < 0.6, reference.clip(-1), rng.integers(-1, 4, 200))
    kept = np.flatnonzero(reference != -2)
    i, j = kept[np.array(np.triu_indices(len(kept), 1))]
    a, b = ((side[i] == side[j]) & (side[i] >= 0) for side in (reference, labels))
    chance = a.mean() * b.mean()
    expected = (np.mean(a & b) - chance) / ((a.mean() + b.mean()) / 2 - chance)
    assert agreement(reference, labels) == pytest.approx(expected)


@pytest.mark.parametrize(("label", "rows", "score"), [(-1, 14, 1), (-1, 15, 0), (1, 2, 0)])
def test_one_population_must_be_one_cluster_with_little_noise(label, rows, score):
    method = Method(lambda data, k: np.where(np.arange(100) < rows, label, 0))
    assert outcome(LabelledSet("cloud", "test", np.zeros((100, 1))), method).score == score

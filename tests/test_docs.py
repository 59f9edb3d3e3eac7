"""Each page's examples run in order, in a scratch folder, as a reader would type them."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

import dynaclust as dc
from worked_files import write_worked_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
CALLS_DYNACLUST = re.compile(r"(^|[|&] *)(python -m )?dynaclust ")
DEFINE_DYNACLUST = 'dynaclust() { python -m dynaclust "$@"; }'  # The one that the tests import.


def examples(page):
    """(language, line number, code) for each Python block, and each shell line that calls us."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        language, code = block[2], textwrap.dedent(block[3])
        line = text.count("\n", 0, block.start(3)) + 1
        if language == "python":
            yield "python", line, code
        elif language in ("sh", "bash", "shell"):
            for command in code.replace("\\\n", " ").splitlines():
                if CALLS_DYNACLUST.search(command):
                    yield "sh", line, command.removeprefix("pip install . && ")


def as_script(page):
    """One program for the page. Tracebacks name the page's own lines."""
    steps = ["import subprocess", "scope = {'__name__': '__main__'}"]
    for language, line, code in examples(page):
        if language == "python":
            placed = "\n" * (line - 1) + code
            steps.append(f"exec(compile({placed!r}, {str(page)!r}, 'exec'), scope)")
        else:
            command = ["bash", "-eo", "pipefail", "-c", f"{DEFINE_DYNACLUST}; {code}"]
            steps.append(f"subprocess.run({command}, check=True)")
    return "\n".join(steps)


@pytest.fixture
def readers_folder(tmp_path):
    """With the files that examples take the reader to have."""
    row, column = np.indices((60, 90)) % 30 - 15
    coins = np.where(np.hypot(row, column) < 9, 200, 30).astype(np.uint8)
    Image.fromarray(coins).save(tmp_path / "coins.tif")
    (tmp_path / "survey").mkdir()
    for night in range(2):
        stars = np.random.default_rng(night).normal([50 + night, 20], 0.05, (300, 2))
        table = pl.DataFrame(stars, ["ra", "dec"])
        table.write_parquet(tmp_path / "survey" / f"night{night}.parquet")
    write_worked_files(tmp_path)
    return tmp_path


@pytest.mark.posix
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, readers_folder):
    programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        [sys.executable, "-c", as_script(page)],
        cwd=readers_folder,
        env={**os.environ, "PATH": programs, "MPLBACKEND": "Agg"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert run.returncode == 0, run.stderr.decode(errors="replace")


def test_examples_are_found_in_both_languages(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\npip install dynaclust .\ndynaclust example \\\n-q\n```\n\n"
        "- In a list:\n  ```python\n  x = 1\n  ```\n```\ndynaclust 0.1\n```\n"
    )
    assert list(examples(page)) == [("sh", 2, "dynaclust example  -q"), ("python", 9, "x = 1\n")]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor


def test_the_interface_page_has_every_name_and_parameter():
    estimators = [dc.FieldClustering(), dc.SpikingClustering(), dc.SecondOrderClustering()]
    names = {*dc.__all__, *(name for estimator in estimators for name in estimator.get_params())}
    assert names - set(re.findall(r"`(\w+)[`=]", prose(ROOT / "docs" / "interface.md"))) == set()


def test_the_architecture_page_names_paths_that_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.[ch]pp))`", prose(ROOT / "docs" / "architecture.md"))
    homes = [ROOT / home for home in (".", "python/dynaclust", "cpp/src", "bench")]
    assert paths
    assert [path for path in paths if not any((home / path).exists() for home in homes)] == []

import subprocess
import sys
from pathlib import Path

GALLERY = Path(__file__).parents[1] / "examples" / "gallery.py"


def test_the_gallery_draws_the_figures_that_are_named(tmp_path):
    command = [sys.executable, GALLERY, "field-23", "--out", tmp_path]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "23: 3 clusters, ARI 1.00" in printed
    assert [path.name for path in tmp_path.iterdir()] == ["field-23-24-dendrograms.png"]

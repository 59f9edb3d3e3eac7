"""The file of recorded scores, and how today's compare with it."""

import json
from pathlib import Path
from statistics import fmean

Scores = dict[str, float]  # By the name of the set.

FILE = Path(__file__).with_name("scores.json")
DECIMALS = 4
TOLERANCE = 0.001  # Of a suite's mean. Another processor may round a few borders differently.
MOST_FALLS_SHOWN = 5


def read(path: Path) -> dict[str, Scores]:
    return json.loads(path.read_text(encoding="utf-8"))


def write(path: Path, suites: dict[str, Scores]) -> None:
    path.write_text(json.dumps(suites, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def compare(recorded: Scores, today: Scores) -> tuple[bool, list[str]]:
    """Whether a suite passes, and the lines that say why."""
    faults = [
        f"{fault}: {', '.join(sorted(names))}"
        for fault, names in [
            ("recorded but missing", recorded.keys() - today.keys()),
            ("not recorded", today.keys() - recorded.keys()),
        ]
        if names
    ]
    common = sorted(recorded.keys() & today.keys())
    if not common:
        return False, ["no set to compare", *faults]
    before, now = (fmean(scores[name] for name in common) for scores in (recorded, today))
    summary = f"{now:.4f} over {len(common)} sets, recorded {before:.4f}"
    if now > before + TOLERANCE:
        summary += "; record the gain to keep it"
    fallen = [name for name in common if today[name] < recorded[name] - TOLERANCE]
    fallen.sort(key=lambda name: today[name] - recorded[name])
    falls = [
        f"{name} fell from {recorded[name]:.3f} to {today[name]:.3f}"
        for name in fallen[:MOST_FALLS_SHOWN]
    ]
    return now >= before - TOLERANCE and not faults, [summary, *faults, *falls]

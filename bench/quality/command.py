"""Score the default method on suites of labelled sets."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from quality import public, record
from quality.methods import METHODS
from quality.score import outcome
from quality.suites import RECORDED, UNRECORDED, Suite


def print_table(suites: dict[str, Suite], methods: list[str], by: str) -> None:
    def show(name: str, cells: list[str]) -> None:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    def show_mean(name: str, scores: list[list[float]]) -> None:
        show(f"{name} ({len(scores)})", [f"{mean:.3f}" for mean in np.mean(scores, axis=0)])

    show("Sets", methods)
    print(f"|---|{'--:|' * len(methods)}")
    for name, suite in suites.items():
        families = defaultdict(list)
        for data in suite.sets():
            outcomes = [outcome(data, METHODS[method]) for method in methods]
            families[data.name.split("/")[0]].append([each.score for each in outcomes])
            if by == "set":
                show(data.name, [f"{score:.3f}, {found:,} found" for score, found in outcomes])
        if by == "family":
            for family, scores in families.items():
                show_mean(family, scores)
        if families:
            show_mean(name, [row for scores in families.values() for row in scores])


def measure(name: str, recorded: dict[str, record.Scores]) -> tuple[record.Scores, bool]:
    """A suite's scores today, and whether they pass. Prints how they compare."""
    suite = RECORDED[name]
    today = {
        data.name: round(outcome(data, METHODS[suite.method]).score, record.DECIMALS)
        for data in suite.sets()
    }
    passed, lines = record.compare(recorded.get(name, {}), today)
    print(f"{'ok' if passed else 'FAILED':6} {name}: " + "\n         ".join(lines), flush=True)
    return today, passed


def check(names: list[str], path: Path) -> bool:
    recorded = record.read(path)
    passes = [measure(name, recorded)[1] for name in names]
    if gone := sorted(recorded.keys() - RECORDED.keys()):
        print(f"FAILED recorded suites that no longer exist: {', '.join(gone)}")
    return all(passes) and not gone


def rerecord(names: list[str], path: Path) -> None:
    """Suites that are not run keep their scores."""
    recorded = record.read(path) if path.exists() else {}
    recorded |= {name: measure(name, recorded)[0] for name in names}
    record.write(path, {name: recorded[name] for name in recorded.keys() & RECORDED.keys()})
    print(f"Recorded in {path}")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python bench/quality", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose, known in [
        ("table", "print a Markdown table of scores beside the peers", RECORDED | UNRECORDED),
        ("check", "fail if a suite's mean is below the recorded one", RECORDED),
        ("record", "compare as check does, then keep today's scores", RECORDED),
    ]:
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(known))
        command.set_defaults(known=known)
        if name == "table":
            usual = ["default", "told-k", "hdbscan"]
            command.add_argument("--methods", nargs="+", choices=METHODS, default=usual)
            command.add_argument("--by", choices=["suite", "family", "set"], default="suite")
        else:
            command.add_argument("--file", type=Path, default=record.FILE, help="of the scores")
    return parser


def main(arguments: list[str] | None = None) -> int:
    parser = make_parser()
    args = parser.parse_args(arguments)
    if unknown := [name for name in args.suites if name not in args.known]:
        parser.error(f"no suite {', '.join(unknown)}; choose from {', '.join(args.known)}")
    names = args.suites or list(RECORDED)
    if args.command == "table" and not args.suites:  # Told k is a column there.
        names = [name for name in names if RECORDED[name].method == "default"]
    if not public.folder().is_dir():
        absent = [name for name in names if args.known[name].needs_public_data]
        reason = f"no public data at {public.folder()} (DYNACLUST_DATA names its folder)"
        if absent and args.suites:
            parser.error(f"cannot score {', '.join(absent)}: {reason}")
        if absent:
            print(f"Skipping {', '.join(absent)}: {reason}")
        names = [name for name in names if name not in absent]

    if args.command == "check":
        return 0 if check(names, args.file) else 1
    if args.command == "record":
        rerecord(names, args.file)
    else:
        print_table({name: args.known[name] for name in names}, args.methods, args.by)
    return 0

"""Install the peers, time them beside dynaclust, and print a Markdown table."""

import argparse
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from harness import OURS, Job, measure


def all_jobs() -> list[Job]:
    """Every module under jobs/ lists its own in `JOBS`."""
    paths = sorted((Path(__file__).parent / "jobs").glob("*.py"))
    return [job for path in paths for job in import_module(f"jobs.{path.stem}").JOBS]


def report(index: int, job: Job, only_ours: bool) -> None:
    ours = None
    for contender in job.contenders:
        if only_ours and not contender.startswith(OURS):
            continue
        seconds, megabytes, score = measure(all_jobs, index, contender)
        ours = ours or seconds
        cells = [
            job.name,
            contender,
            f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s",
            "" if contender.startswith(OURS) else f"{seconds / ours:.1f}x",
            "" if score is None else f"{score:.3f}",
            f"{megabytes:.0f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs whose names match")
    parser.add_argument("--slow", action="store_true", help="include jobs that take minutes")
    parser.add_argument("--ours", action="store_true", help="leave out the peers")
    parser.add_argument("--no-install", action="store_true", help="the peers are installed")
    args = parser.parse_args()
    jobs = {
        index: job
        for index, job in enumerate(all_jobs())
        if re.search(args.pattern, job.name) and (args.slow or not job.slow)
    }
    needs = sorted({need for job in jobs.values() for need in job.needs})
    if needs and not (args.ours or args.no_install):
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *needs], check=True)
    print("| Job | Program | Time | Our lead | Score | Peak MB |\n|---|---|--:|--:|--:|--:|")
    for index, job in jobs.items():
        report(index, job, args.ours)


if __name__ == "__main__":
    main()

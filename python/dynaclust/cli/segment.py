"""`dynaclust segment`."""

from argparse import Namespace
from pathlib import Path

import dynaclust
from dynaclust.base.report import counted
from dynaclust.cli.files import check_outputs, say
from dynaclust.files.images import check_label_image, read_image, write_label_image


def run(chosen: Namespace) -> None:
    check_outputs([chosen], [chosen.image])
    check_label_image(Path(chosen.output))
    image = read_image(chosen.image, chosen.page)
    labels = dynaclust.segment_image(
        image,
        smoothing=chosen.smoothing or "auto",
        min_size=chosen.min_size or "auto",
        sensitivity=chosen.sensitivity,
        n_jobs=chosen.jobs,
        verbose=not chosen.quiet,
    )
    if chosen.plot:
        from dynaclust.plot.overview import save_segments

        save_segments(Path(chosen.plot), image, labels)
    write_label_image(labels, Path(chosen.output))
    height, width = labels.shape
    say(chosen, f"{counted(labels.max() + 1, 'segment')} in {width:,} x {height:,} pixels.")

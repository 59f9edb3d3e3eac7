"""Cytometry's FCS files, through FlowIO and FlowUtils."""

import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.data.scaling import MOST_TRANSFORMED
from dynaclust.files.arrays import Arrays
from dynaclust.files.formats.library import Refusal, library, table_number
from dynaclust.files.names import role_of_whole_numbers
from dynaclust.files.source import Options

_NOT_MARKERS = {
    "time": re.compile(r"(?i)(hdr-)?t(ime.*)?"),
    "scatter": re.compile(r"(?i)(.*[ _-])?([vb]?[fs]sc\d*|[fs]s|bsc|lightloss)([ _(-].*)?"),
    "acquisition": re.compile(
        r"(?i)(event|cell)[ _]?(length|#|count)|center|offset|width|residual|beaddist|file.?n.*"
    ),
}
_METAL = re.compile(r"\(?[A-Z][a-z]?\d{2,3}\)?D[id]")  # As in Nd142Di.
_BARE_METAL = re.compile(r"\d{2,3}[A-Za-z]{1,5}|(?i:.*(dna|bead|barcode|bckg).*)")


class Fcs(Arrays):
    """Events on a linear scale, compensated, under their markers' names."""

    def __init__(self, path: Path, options: Options) -> None:
        with library("FCS", "fcs"):
            import flowio

            sets = flowio.read_multiple_data_sets(str(path), ignore_offset_error=True)
            data = sets[table_number([""] * len(sets), options.sheet, "FCS")]
            columns = np.ascontiguousarray(data.as_array().T)
            if (count := columns.shape[1]) != data.event_count:
                raise ValueError(f"it has {count:,} of its {data.event_count:,} events")
        channels = [name.strip() for name in data.pnn_labels]
        labels = [name.strip() for name in data.pns_labels]
        reasons = _reasons(channels, labels, columns)
        names = [
            channel if reason in _NOT_MARKERS else label or channel
            for channel, label, reason in zip(channels, labels, reasons, strict=True)
        ]
        # Of channels with one label, the one that is clustered keeps it plain.
        copies = Counter(names)
        used = Counter(name for name, why in zip(names, reasons, strict=True) if not why)
        for at, name in enumerate(names):
            if copies[name] > 1 and (reasons[at] or used[name] > 1):
                names[at] = f"{name} {channels[at]}"
        super().__init__(names, lambda: columns)
        self.aliases = dict(zip(channels, self.names, strict=True))
        self.set_aside = {name: why for name, why in zip(self.names, reasons, strict=True) if why}
        self.preferred = [name for name in self.names if name not in self.set_aside]

        signals = [at for at, why in enumerate(reasons) if why in (None, "no marker", "same pulse")]
        if not any((columns[at] > MOST_TRANSFORMED).any() for at in signals):
            self.notes.append("The values look transformed already, so they are taken as stored.")
            self.transforms = dict.fromkeys(self.names, "none")
            return
        if "," in (spill := data.text.get("spillover", data.text.get("spill", ""))):
            self.notes.append(_compensate(columns, channels, spill))
        else:
            self.notes.append("The file has no compensation matrix.")
        # The customary cofactors. Mass counts and four logarithmic decades end near 10,000.
        short = any(
            _METAL.fullmatch(channels[at]) or data.channels[at + 1]["pne"][0] for at in signals
        )
        spectral = "aurora" in data.text.get("cyt", "").lower()
        cofactor = 5 if short else 6000 if spectral else 150
        self.transforms = {self.names[at]: f"arcsinh:{cofactor}" for at in signals}


def _reasons(channels: list[str], labels: list[str], columns: Floats) -> list[str | None]:
    """Why each channel is not clustered by default, or None."""
    reasons: list[str | None] = []
    for channel, values in zip(channels, columns, strict=True):
        found = (why for why, pattern in _NOT_MARKERS.items() if pattern.fullmatch(channel))
        role = role_of_whole_numbers(channel)
        reasons.append(next(found, role if role and not (values % 1).any() else None))
    signals = [at for at, reason in enumerate(reasons) if not reason]
    bare = [
        at
        for at in signals
        if labels[at] in ("", channels[at])
        or (_METAL.fullmatch(channels[at]) and _BARE_METAL.fullmatch(labels[at]))
    ]
    if len(signals) - len(bare) > 1:  # Someone named the stained channels.
        for at in bare:
            reasons[at] = "no marker"
    areas = {channels[at][:-2] for at in signals if not reasons[at] and channels[at][-2:] == "-A"}
    for at in signals:
        if channels[at][-2:] in ("-H", "-W") and channels[at][:-2] in areas:
            reasons[at] = "same pulse"
    return reasons


def _compensate(columns: Floats, channels: list[str], spill: str) -> str:
    """Undo the spillover in place, and say what was done."""
    with library("FCS", "fcs"):
        from flowutils.compensate import compensate, get_spill

        matrix, named = get_spill(spill)
        if np.array_equal(matrix, np.eye(len(matrix))):
            return "The file's compensation matrix changes nothing."
        if all(name.isdecimal() and name not in channels for name in named):
            named = [channels[int(name) - 1] for name in named]
        if missing := [name for name in named if name not in channels]:
            # An export of compensated channels renames them, and keeps the old matrix.
            message = f"not compensated: the file's matrix is for {missing[0]!r}, which it lacks"
            warnings.warn(message, stacklevel=1)
            return "The values are taken as stored."
        places = list(map(channels.index, named))
        try:
            # The map is linear, and a product is far quicker than solving for every event.
            columns[places] = compensate(np.eye(len(places)), matrix).T @ columns[places]
        except np.linalg.LinAlgError:
            raise Refusal("this FCS file's compensation matrix is singular") from None
    return f"Compensated {len(places)} channels with the file's matrix."

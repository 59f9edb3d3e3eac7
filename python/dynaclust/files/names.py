"""Column names: matching what a user typed, and what a name says about its column."""

import difflib
import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

_BRACKETED_UNIT = re.compile(r"\s*[\[(]([^\])]*)[\])]$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ELEMENT = re.compile(r"(.*\S)\[[0-9]+\]")
_ERROR = re.compile(r"(?i)^(e|err|sigma)_|[_. ]?(err|(over_)?error|_unc|_sem?)$")
_CORRELATION = re.compile(r"(.+?)_(.+)_corr|(RA|DE|Plx|pmRA)(DE|Plx|pmRA|pmDE)cor")
_GENERATED = re.compile(r"column_[0-9]+")


def _any_of(patterns: str) -> re.Pattern[str]:
    """Each is to match the words of a name, joined by "_"."""
    return re.compile("|".join(patterns.split()))


# What whole numbers under a name are, if not measurements.
_WHOLE_NUMBERS = {
    "identifier": _any_of(r"""
        (.*_)?(ids?|idx|index|u?uid|guid|key|name|(bar|zip|post)?code|zip|phone|serial|accession)
        (.*_)?(frame|no|nr|(obj|row|user|cell|source|sample|subject|patient|track|event)id) id_.*
        ((.*_)?(row|sample|event|object|image|serial|frame)_?)?(no|num|number|names) level_\d+
        [fop]id row sample subject patient participant record obs case event track particle"""),
    "labels": _any_of(r"""
        (.*_)?(clusters?|labels?|class|gate|target|group|category|type|species|truth|flag)
        (cluster|leiden|louvain|is|has)(_.*)? sex gender status diagnosis outcome"""),
    "design": _any_of(r"""
        (.*_)?(repl?|replicate|repeat|batch|plate|well|run|trial|session|experiment|condition)
        (.*_)?(treatment|donor|cohort|site|lane|slice|fov|roi|fold|seed|timepoint) channel"""),
    "dates": _any_of("(.*_)?(date|year|timestamp|epoch) yr month week (week)?day hour"),
}
_COMPONENT = _any_of(r"""
    (x_)?(pca?|pcoa?|umap|t_?sne|dim|comp(onent)?|emb(edding)?|lsi|dc|n?mds|axis|latent|pixel)_\d+
""")
LATITUDES = {"lat", "latitude", "dec", "de", "dej", "glat", "declination"}
LONGITUDES = {"lon", "long", "lng", "longitude", "ra", "raj", "glon"}
_AXES = {"x": "x", "y": "y", "z": "z", "easting": "x", "northing": "y"}
_AXES |= dict.fromkeys(LATITUDES, "lat") | dict.fromkeys(LONGITUDES, "lon")
_MOTIONS = {"pmra": "x", "pmdec": "y", "pmde": "y", "parallax": "z", "plx": "z"}
_LENGTH = "[numck]?m|px|pix(?:els?)?|microns?"
_RUN_TOGETHER = re.compile(rf"([xyz])({_LENGTH}|c|pos|coord)")  # As in xnm.
# What may stand beside x and y in the name of a position, and not of a speed or a width.
_POSITION = _any_of(rf"""
    (.*_)?(pos|position|location|loc|coord(inate)?s?|cent(er|re|roid)|point|utm|spatial)(_.*)?
    (({_LENGTH}|c|global|local|corrected|original|image|world)_?){{0,4}}""")


def fold(name: str) -> str:
    """A name without its case, spacing or Unicode spelling."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(_BRACKETED_UNIT.sub("", name[:200]))]


def unit(name: str) -> str | None:
    found = _BRACKETED_UNIT.search(name)
    return fold(found[1]) if found and not found[1].isdigit() else None


def unique_names(header: Sequence[str]) -> list[str]:
    """Trimmed names, with column_3 for an empty third one and x_2 for a second x."""
    names: dict[str, None] = {}
    copies: dict[str, int] = defaultdict(lambda: 1)
    for position, typed in enumerate(header, 1):
        name = stem = typed.strip() or f"column_{position}"
        while name in names:
            copies[stem] += 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def are_generated(names: Sequence[str]) -> bool:
    return all(_GENERATED.fullmatch(name) for name in names)


def role_of_whole_numbers(name: str) -> str | None:
    joined = "_".join(words(name))
    roles = (role for role, names in _WHOLE_NUMBERS.items() if names.fullmatch(joined))
    return None if "per_" in joined else next(roles, None)


def is_uncertainty(name: str, others: Set[str]) -> bool:
    """`uncertainty`, e_Plx beside Plx, parallax_error beside parallax, or ra_dec_corr."""
    if pair := _CORRELATION.fullmatch(name[:200]):
        return bool(pair[3]) or not others.isdisjoint(pair.groups())
    measured = _ERROR.sub("", name)
    return (measured != name and measured in others) or "uncertainty" in name.lower()


def coordinate(name: str) -> tuple[str, str] | None:
    """The space in which a column is a coordinate, and its axis there."""
    if element := _ELEMENT.fullmatch(name):
        return f"{element[1]}[]", name
    parts = words(name)
    if _COMPONENT.fullmatch("_".join(parts)):
        return f"{'_'.join(parts[:-1])}[]", name
    if axis := _MOTIONS.get("".join(parts)):
        return "motions", axis
    if together := _RUN_TOGETHER.fullmatch("_".join(parts)):
        parts = list(together.groups())
    elif parts in (["centroid", "0"], ["centroid", "1"], ["centroid", "2"]):  # From scikit-image.
        parts[1] = "xyz"[int(parts[1])]
    axes = [part for part in parts if part in _AXES]
    stem = "_".join(part for part in parts if part not in _AXES)
    if len(axes) != 1 or (axes[0] in "xyz" and not _POSITION.fullmatch(stem)):
        return None
    return f"{'plane' if _AXES[axes[0]] in 'xyz' else 'sphere'} {stem}", _AXES[axes[0]]


def is_axis(name: str) -> bool:
    parts = words(name)
    return not _AXES.keys().isdisjoint(parts) or (coordinate(name) or ("",))[0][:5] == "plane"


def are_components(names: Sequence[str]) -> bool:
    """PC1, PC2, ... or the elements of one list column."""
    spaces = {(coordinate(name) or ("",))[0] for name in names}
    return len(spaces) == 1 and spaces.pop().endswith("[]")


def match_columns(
    wanted: Sequence[str], names: Sequence[str], aliases: Mapping[str, str] | None = None
) -> list[str]:
    """Each item is a name, a name without its unit, a position from 1, a pattern with *, or
    several of those between commas."""
    known = set(names)
    spellings: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
    for name in names:
        spellings[0][fold(name)].append(name)
        spellings[1][fold(_BRACKETED_UNIT.sub("", name[:200]))].append(name)
    for alias, name in (aliases or {}).items():
        spellings[0].setdefault(fold(alias), [name])

    def matches(item: str) -> list[str]:
        if item in known:
            return [item]
        key = fold(item)
        if alike := spellings[0].get(key) or spellings[1].get(key):
            if len(alike) > 1 and not alike[0].endswith("[0]"):
                raise ValueError(f"{item!r} could be any of the columns {listed(alike)}")
            return alike
        if "," in item:
            return [name for part in item.split(",") if part.strip() for name in matches(part)]
        if key.isdecimal() and 1 <= int(key) <= len(names):
            return [names[int(key) - 1]]
        if "*" in key and (alike := [n for n in names if fnmatch.fnmatchcase(fold(n), key)]):
            return alike
        close = difflib.get_close_matches(key, spellings[0], n=1)
        hint = f" (did you mean {spellings[0][close[0]][0]!r}?)" if close else ""
        raise ValueError(f"there is no column {item!r}{hint}; the columns are {listed(names, 30)}")

    return list(dict.fromkeys(name for item in wanted for name in matches(item)))


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names for a message, with control characters made harmless."""
    shown = [*names[: most - 2], "...", names[-1]] if len(names) > most else names
    return ", ".join(name if name.isprintable() else repr(name) for name in shown)

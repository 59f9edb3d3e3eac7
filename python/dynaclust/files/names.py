"""Column names: matching what a user typed, and what a name says about its column."""

import difflib
import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

_BRACKETED_UNIT = re.compile(r"\s*[\[(]([^\])]*)[\])]$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_GENERATED = re.compile(r"column_[0-9]+")

# fmt: off
_IDENTIFIERS = {
    "id", "ids", "idx", "index", "uuid", "key", "name", "barcode", "code", "zip", "zipcode",
    "postcode", "phone", "serial", "accession", "objid", "frame", "rowid", "userid",
}
_IDENTIFIERS_ALONE = {
    "", "no", "nr", "num", "number", "row", "rownumber", "rownum", "rowno", "unnamed0", "sample",
    "subject", "patient", "sampleno", "samplenumber", "objectnumber", "imagenumber",
    "numberobjectnumber", "eventnumber",
}
_LABELS = {
    "cluster", "clusters", "label", "labels", "class", "gate", "target", "group", "category",
    "type", "species", "truth", "leiden", "louvain", "batch",
}
_COMPONENTS = {
    "pc", "pca", "pco", "pcoa", "umap", "tsne", "sne", "dim", "comp", "component", "emb",
    "embedding", "lsi", "dc", "mds", "nmds", "axis", "latent", "pixel",
}
# fmt: on
LATITUDES = {"lat", "latitude", "dec", "de", "glat", "declination"}
LONGITUDES = {"lon", "long", "lng", "longitude", "ra", "glon"}
_AXES = {"x", "y", "z", "easting", "northing"} | LATITUDES | LONGITUDES


def fold(name: str) -> str:
    """A name without its case, spacing or Unicode spelling."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(_BRACKETED_UNIT.sub("", name))]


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


def is_identifier(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (parts[-1] in _IDENTIFIERS or "".join(parts) in _IDENTIFIERS_ALONE)


def is_label(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (parts[-1] in _LABELS or parts[0] == "cluster")


def is_uncertainty(name: str, others: set[str]) -> bool:
    """`uncertainty`, or e_Plx beside Plx, or parallax_error beside parallax."""
    measured = re.sub(r"^(e|err)_|_(err|error)$", "", name)
    return "uncertainty" in words(name) or (measured != name and measured in others)


def is_axis(name: str) -> bool:
    return any(word in _AXES for word in words(name))


def are_components(names: Sequence[str]) -> bool:
    """PC1, PC2, ... or the elements of one list column."""
    stems = {re.sub(r"[0-9]+", "", name) for name in names}
    stem = stems.pop()
    return not stems and (stem.endswith("[]") or not _COMPONENTS.isdisjoint(words(stem)))


def match_columns(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each item is a name, a name without its unit, a position from 1, a pattern with *, or
    several of those between commas."""
    known = set(names)
    spellings: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
    for name in names:
        spellings[0][fold(name)].append(name)
        spellings[1][fold(_BRACKETED_UNIT.sub("", name))].append(name)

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

"""What the adapters share: plain errors from other libraries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dynaclust.files.names import fold, listed


class Refusal(ValueError):
    """The file is whole, and the message says why it cannot be used."""


@contextmanager
def library(kind: str, extra: str, writing: bool = False) -> Iterator[None]:
    """Name the format in whatever its library raises. A parser can fail in any way."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name is None:  # An inner call has said it already.
            raise
        advice = f'pip install "dynaclust[{extra}]"'
        raise ModuleNotFoundError(f"{kind} files need {error.name}: {advice}") from None
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        if writing and getattr(error, "errno", None):
            raise
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        fault = "cannot be written" if writing else "is damaged or cut short"
        raise Refusal(f"this {kind} file {fault} ({cause})") from None


def table_number(names: Sequence[str], sheet: str | None, kind: str) -> int:
    """Which of a file's tables `--sheet` means, by name or from 1. It is needed among several."""
    if not names:
        raise Refusal(f"this {kind} file holds no table")
    if sheet is None and len(names) == 1:
        return 0
    spelt = [fold(name) for name in names]
    if sheet is not None and (key := fold(sheet).lstrip("/")) in spelt:
        return spelt.index(key)
    if sheet is not None and sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return int(sheet) - 1
    shown = listed([name or str(number) for number, name in enumerate(names, 1)], 30)
    fault = "" if sheet is None else f"there is no sheet {sheet!r}; "
    raise Refusal(f"{fault}say which table of this {kind} file to read, with --sheet: {shown}")

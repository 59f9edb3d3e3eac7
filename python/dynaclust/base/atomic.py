"""Writes that either finish or leave no trace."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path for a file or folder, which takes the place of `path` on success."""
    given = Path(path)
    if given.exists() and not (given.is_file() or given.is_dir()):
        yield given  # A pipe or a device must be written to, not replaced.
        return
    check_writable(given)
    target = given.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.part{given.suffix}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        if target.is_dir() and draft.is_dir():
            target.rmdir()  # Windows would not replace it, though it is empty.
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def names_a_folder(name: str | None) -> bool:
    return name is not None and (name.endswith(("/", os.sep)) or Path(name).is_dir())


def check_writable(path: Path) -> None:
    """Raise now what writing would raise later, naming the user's path and not the draft."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", str(path))
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

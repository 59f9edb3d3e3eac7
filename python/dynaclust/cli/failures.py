"""The faults that are the user's to mend, and so get a sentence and no traceback."""

import sys

FAULTS = (MemoryError, ModuleNotFoundError, OSError, RuntimeWarning, ValueError)


def show_error(error: Exception, file: str | None = None) -> None:
    """With a `file`, the message is sure to name it."""
    message = str(error)
    if isinstance(error, MemoryError):
        message = "there is not enough memory for this input"
    elif message.startswith("Missing required CPU features"):
        message = 'this processor lacks the AVX2 that polars needs: pip install "polars[rtcompat]"'
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    if file is not None and not message.startswith(file):
        message = f"{file}: {message}"
    print(f"dynaclust: error: {message}", file=sys.stderr)

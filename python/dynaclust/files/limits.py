"""The largest inputs that are accepted, and the sizes of the pieces they are read in."""

MAX_COLUMNS = 100_000  # Above the genes of a whole genome.
MAX_ROW_BYTES = 16 << 20  # MAX_COLUMNS long numbers, several times over.
MAX_MATRIX_ITEMS = 30_000  # 7.2 GB as a square of doubles.
MAX_PIXELS = 100_000_000
MAX_WORKBOOK_BYTES = 1 << 30  # Unpacked; a full sheet of 20 columns.
MAX_WORKBOOK_CELLS = 25_000_000

# Large enough to hide the cost of a call, small enough for Ctrl-C to be prompt.
BLOCK_BYTES = 4 << 20
BLOCK_CELLS = 1 << 21


def widened(size: int, columns: int) -> int:
    """Each column of each block has a cost, so very wide tables take larger blocks."""
    return size * min(8, 1 + columns // 500)


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} is above the limit of {limit:,}")

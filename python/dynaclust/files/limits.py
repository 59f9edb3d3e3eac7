"""The largest inputs that are accepted, and the sizes of the pieces they are read in."""

MAX_COLUMNS = 100_000  # Above the genes of a whole genome.
MAX_ROW_BYTES = 16 << 20  # MAX_COLUMNS long numbers, several times over.
MAX_MATRIX_ITEMS = 30_000  # 7.2 GB as a square of doubles.
MAX_PIXELS = 100_000_000
MAX_WORKBOOK_BYTES = 1 << 30  # Unpacked; a full sheet of 20 columns.
MAX_WORKBOOK_CELLS = 25_000_000
MAX_MODEL_BYTES = 16 << 30  # Unpacked; 1e7 rows of a 384-column embedding.
MAX_MODEL_JSON_BYTES = 64 << 20

# Large enough to hide the cost of a call, small enough for Ctrl-C to be prompt.
BLOCK_BYTES = 4 << 20
BLOCK_CELLS = 1 << 21
# A table's numbers move from memory to a temporary file past this size.
SPOOL_BYTES = 64 << 20
# Off the grid, the command line fits a sample of a table that is larger than either of these.
# They are fixed, so that the labels do not depend on the machine.
WHOLE_FIT_BYTES = 1 << 30
WHOLE_FIT_ROWS = 2_000_000


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} is above the limit of {limit:,}")

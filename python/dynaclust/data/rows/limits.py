"""How many rows a fit holds at once."""

# A fit on the graph needs about this much for each row, and this much more for each of its values.
BYTES_PER_ROW = 1500
BYTES_PER_VALUE = 24
# Rows that need more are fitted in parts. It is fixed, so that labels are the same on any machine.
WHOLE_FIT_BYTES = 4 << 30


def rows_that_fit(columns: int) -> int:
    return max(1, WHOLE_FIT_BYTES // (BYTES_PER_ROW + BYTES_PER_VALUE * columns))


# The sample that divides rows into parts. Its graph takes a few hundred megabytes.
MOST_SAMPLE_ROWS = 200_000
SAMPLE_CELLS = 1 << 24
LEAST_SAMPLE_ROWS = 5_000


def sample_rows(columns: int) -> int:
    return min(max(SAMPLE_CELLS // columns, LEAST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)


# A memory map of no more values than this is an ordinary array. joblib turns the arguments of
# parallel fits into such maps, and their results must not change.
ORDINARY_CELLS = 1 << 23
# A larger one is read this many values at a time: enough to keep every thread busy.
CHUNK_CELLS = 1 << 23
LABELLED_CELLS = 1 << 20  # Labelling gives each thread a chunk of its own.
RESULT_BYTES = 64 << 20  # A larger result goes to a temporary file.
MERGED_AT_ONCE = 8  # The findings that one Dask task adds together.

# A file's numbers move from memory to a temporary file past this size.
SPOOL_BYTES = 64 << 20
SPOOL_CELLS = 1 << 21  # They are read this many at a time.

# The distinct rows that `partial_fit` keeps. It is the most nodes that a fit counts on in 2-D.
STREAM_ROWS = 1 << 20
# A rounded column is known by the gaps between its values, so a lone one must have few enough
# for the fit's census to hold them all.
STREAM_VALUES_OF_ONE_COLUMN = 1 << 15
FULL_AFTER_ROUNDING = 0.7  # Any fuller, and the next batches would soon need coarser cells.
UNRESOLVED_SHARE = 0.1  # One cell holds this share of a cluster whose spread is about a cell.

"""How much a streamed fit holds at once."""

# Wide data. The neighbour graph of this many rows takes a few hundred megabytes, and a cluster
# with one row in 5,000 still has more of them than a neighbourhood.
MOST_SAMPLE_ROWS = 200_000
SAMPLE_CELLS = 1 << 24
LEAST_SAMPLE_ROWS = 5_000


def sample_rows(columns: int) -> int:
    return min(max(SAMPLE_CELLS // columns, LEAST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)

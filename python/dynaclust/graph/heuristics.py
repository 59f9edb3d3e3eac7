"""The tuned constants on the Python side of the graph. The field's own are in heuristics.hpp."""

from math import isqrt

# A link's weight falls with its rank, so about a third of these count. Fewer let chance gaps pass
# for valleys; more cost time and blur small clusters.
MOST_NEIGHBOURS = 48
# Past this many rows the search dominates the time, and clusters have links to spare.
MANY_ROWS = 30_000
NEIGHBOURS_OF_MANY = 24

CHART_COLUMNS = 64  # Enough to tell which centres are near, and cheap to average.
LANDMARKS = 16  # The same for distances, where each may cost a search of the whole graph.
SAMPLE_ROWS = 2000  # For principal axes.
VOTERS = 10  # The sites around a row that share out its membership.


def neighbour_count(sites: int) -> int:
    """Few enough that a small table's clusters are larger than a neighbourhood."""
    return min(isqrt(4 * sites), MOST_NEIGHBOURS if sites <= MANY_ROWS else NEIGHBOURS_OF_MANY)

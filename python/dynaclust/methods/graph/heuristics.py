"""The tuned constants on the Python side of the graph. The field's own are in heuristics.hpp."""

# A link's weight falls with its rank, so about a third of the neighbours count. Fewer let chance
# gaps pass for valleys; more cost time and blur small clusters.
MOST_NEIGHBOURS = 64
NEIGHBOURS_PER_ROOT = 2.6  # Of the number of sites, so that a small table's clusters outgrow them.
RUNGS = 5
# Larger data has one rung, from the middle of that ladder: its verdicts owe less to luck.
MANY_SITES = 5_000
NEIGHBOURS_OF_MANY = 48
# Past this the search dominates the time, and clusters have links to spare.
VERY_MANY_SITES = 30_000
NEIGHBOURS_OF_VERY_MANY = 24

CHART_COLUMNS = 64  # Enough to tell which centres are near, and cheap to average.
LANDMARKS = 16  # The same for distances, where each may cost a search of the whole graph.
SAMPLE_ROWS = 2000  # For principal axes.
VOTERS = 10  # The sites around a row that share out its membership.

# Data is flat if nearly every row is within this share of its neighbours' distance of the axes.
OFF_AXES = 0.25
FEWEST_FOR_AXES = 50  # Any few rows lie near some solid.
THICKNESS = 1e-3  # Of the data's size: the least distance from the axes that makes a row a stray.
MOST_STRAYS = 4  # More might be a cluster.
STRAY_SIZE = 100  # Times the usual distance from the middle.
PLAINLY_WIDE = 0.05  # A fourth axis of this share of the first is longer than any spacing allows.
WIDEST_ANGLE = 0.45  # On a sphere, radians from the middle. Lengths there shrink by a tenth.


def neighbour_count(sites: int) -> int:
    if sites > MANY_SITES:
        return NEIGHBOURS_OF_VERY_MANY if sites > VERY_MANY_SITES else NEIGHBOURS_OF_MANY
    return min(int(NEIGHBOURS_PER_ROOT * sites**0.5), MOST_NEIGHBOURS)


def rung_count(sites: int) -> int:
    return 1 if sites > MANY_SITES else RUNGS

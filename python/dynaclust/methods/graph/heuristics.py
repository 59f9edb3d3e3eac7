"""The tuned constants on the Python side of the graph. The field's own are in heuristics.hpp."""

# A link's weight falls with its rank, so about half of the neighbours count. More find no more.
MOST_NEIGHBOURS = 32
NEIGHBOURS_PER_ROOT = 2.6  # Of the number of sites, so that a small table's clusters outgrow them.
# Past each of these numbers of sites, clusters have links to spare, and fewer save time.
FEWER_NEIGHBOURS = {30_000: 24, 300_000: 16}
CACHED_SITES = 5_000  # The core is several times quicker on more if neighbours are near in memory.

CHART_COLUMNS = 64  # Enough to tell which centres are near, and cheap to average.
LANDMARKS = 16  # The same for distances, where each may cost a search of the whole graph.
SAMPLE_ROWS = 2000  # For principal axes.
VOTERS = 10  # The sites around a row that share out its membership.
# A row this far up the order of density has an outlier score of 0. A cluster is held against the
# others only until their rows are this many times closer together than its own.
INLIER_SHARE = 0.99
THINNEST_PEER = 3

# Rows that are fitted in parts go to those of this many of the nearest sites in the sample.
GUIDING_SITES = 3
LEAST_SHARED = 0.125  # Of the rows that a cluster has beyond its part, for it to go on in another.
FEWEST_KEPT = 16  # Of a cluster's sites there, to label new rows.

# Data is flat if nearly every row is within this share of its neighbours' distance of the axes.
OFF_AXES = 0.25
FEWEST_FOR_AXES = 50  # Any few rows lie near some solid.
THICKNESS = 1e-3  # Of the data's size: the least distance from the axes that makes a row a stray.
MOST_STRAYS = 4  # More might be a cluster.
STRAY_SIZE = 100  # Times the usual distance from the middle.
PLAINLY_WIDE = 0.05  # A fourth axis of this share of the first is longer than any spacing allows.
WIDEST_ANGLE = 0.45  # On a sphere, radians from the middle. Lengths there shrink by a tenth.


def neighbour_count(sites: int) -> int:
    fewer = (count for past, count in FEWER_NEIGHBOURS.items() if sites > past)
    return min(int(NEIGHBOURS_PER_ROOT * sites**0.5), MOST_NEIGHBOURS, *fewer)

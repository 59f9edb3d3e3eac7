"""The tuned constants of spiking clustering, second-order clustering and image segmentation."""

from typing import NamedTuple

# Neurons

# A dense network's distances then take 2.5 GB.
MOST_DENSE_NEURONS = 25_000
# No smooth density puts a neighbour this many neighbourhood radii away.
LONGEST_LINK = 10.0
# Fewer neurons than this fire together by chance, and fewer rows on their own are strays.
LEAST_ASSEMBLY = 5


class DenseSetting(NamedTuple):
    a_in_deviations: float  # a is the mean distance plus this many standard deviations.
    gain: float
    gamma: float


# The dense network. Each variant segments only in its own range of gain.

# Strong pulses make a volley of a whole cluster in the first cycle.
NORMALISED = DenseSetting(-0.7, 50.0, 1.2)
# Normalised inhibition at full strength would part the two ends of a long cluster.
NORMALISED_BALANCE = 0.5
# The paper's own a and b. With no global inhibition at all, two clusters often fire as one.
PLAIN = DenseSetting(0.0, 30.0, 0.05)
# With no limit on spikes, a strong cluster would fire again and again and silence the rest.
FREE_RUNNING = DenseSetting(-0.3, 1.0, 0.8)
# Its spikes last long enough to overlap, so strong coupling merges them all.
CONTINUOUS = DenseSetting(0.0, 1.3, 0.5)
# The total activity is blurred over this long, most of a spike, before its peaks are counted.
PEAK_WIDTH = 0.8
# Weak coupling can take dozens of cycles to settle; strong coupling takes a few.
DENSE_CYCLES = 200

# The sparse network

# Enough for shared neighbours to mean something, and few enough to follow a thin shape.
NEIGHBOURS = 15
LEAST_NEIGHBOURS = 3
# A neuron fires from rest once a third of its inputs have. More lets avalanches leak through necks.
SPARSE_GAIN = 3.0
# Inhibition stops an avalanche at a size in proportion to n / γ. These values of n / γ give
# assemblies small enough to fit inside a cluster and large enough to be judged.
NEURONS_PER_GAMMA = (300.0, 50.0)
# Small networks are inhibited at least this much, or they would fire as one.
LEAST_GAMMA = (0.5, 1.5)
# Beyond this total inhibition the potentials differ by less than a double can hold.
MOST_SPARSE_INHIBITION = 500.0
# Assemblies settle in two cycles. Later ones move only a few neurons on their edges.
SPARSE_CYCLES = 3

# Told the number of clusters, k

# a runs through 12 values, at which a neuron excites from 0.25 / k to 1.5 / k of the others.
EXCITED_SHARES = (0.25, 1.5)
RANGES = 12
# With more clusters, the dense network's sample holds too few neurons of each.
MOST_COMPACT = 50
# The sparse network's clusters win if they leak this many times less than the dense network's ...
CLEANER = 2.0
# ... and this share of their links less, since a few links either way are chance.
NEGLIGIBLE_LEAK = 0.003

# Second order

# The judge makes solutions agree, so more of them change little.
SOLUTIONS = 16
# An estimator that takes no weights gets repeated rows, up to this many times the input.
MOST_REPEATS = 10
# How far the dense ensemble varies a (in deviations), and b and γ (as factors).
A_SPREAD = 0.4
B_SPREAD = 1.5
GAMMA_SPREAD = 1.5
# Rows that are together in most solutions excite each other.
MAJORITY = 0.5
# With this gain for each neuron, a single spike's inhibition ends another cluster's volley.
CONSENSUS_GAIN = 8.0
# At that gain only items with an even vote still move after a few cycles.
CONSENSUS_CYCLES = 10
# A dense network of this size runs in a few milliseconds.
LANDMARKS = 1000
# A row that is with no landmark group even this often belongs to a cluster that they missed.
LEAST_AFFINITY = 0.25
# A group this many times lighter than one that it is often with is only its fringe.
FRINGE = 20.0

# Images

# A segmentation needs about 150 bytes for each pixel.
MOST_PIXELS = 100_000_000
# The blur, in pixels: enough to quieten noise and texture, and less in a clean image, whose small
# objects it would erase. The most is reached when typical neighbours differ by 1% of the range.
SMOOTHING = (1.0, 2.0)
NOISY_STEP = 0.01
# However objects crowd, a tile of this side has at least as many flat pixels.
TILE = 32
# If this share of the pixels is this many times as steep as those, more blur would join objects.
CROWDED_SHARE = 0.25
PLAIN_EDGE = 5.0
# Between such objects, a step of a few pixels' width need be only this many times as steep.
PLAIN_STEP = 3.0
# Pulses have halved at about this multiple of the usual slope.
SLOPE_SCALE = 1.8
# In a clean image, a slope under this share of the range for each pixel is shading or ringing.
LEAST_SLOPE = 0.005
# In flat parts one neighbour's spike is enough; this little inhibition parts whole regions in time.
PIXEL_INHIBITION = 0.4
# The first avalanches already stop at the edges; more cycles score no better.
PIXEL_CYCLES = 1
# A volley of fewer pixels than this, for each square pixel of blur, is a lull in the noise.
LEAST_PIXELS = 12.0
# A small or rough object never fires as one; this many times as many pixels must gather in it.
GATHERED = 1.2
# A boundary is an edge if it is this many times as steep as the flatter of its two sides.
RIDGE = 1.8
# A short boundary can be steep by chance: it must add this much over the root of its length.
RIDGE_NOISE = 3.5
# A JPEG's ripples fence off patches beside an edge. Their shade, and the slope of the fence, differ
# from the surroundings by less than this share of the range.
RINGING = 0.04

"""What the field paper leaves open, and what is used in its place."""

# The default gain gives the kernel's excitatory term this integral, so it suits any unit of length
# and any dimension. The paper's examples then merge at about the times that it shows, and its wide
# inhibition outweighs the input of rows that happen to coincide. A gain of 1 gives 0.05 to 0.4.
EXCITATION = 40.0

# The paper's pictures are a tenth of tau apart, and fronts cross a kernel's width in less.
STEPS_PER_TAU = 50

# The six steps look at every time step for this many tau: the start is then forgotten to 1%.
WATCHED_TAUS = 5

# Fronts creep to a halt, which takes tens of tau.
SETTLING_TAUS = 100

# On a lattice an edge can fall between two cells, which then flip for ever. That is steady if u
# gets no further in fifty steps than in a few, and those few are a small share of the largest u.
FLICKER_STEPS = 4
FLICKER_SIZE = 0.02

# Excitation has fallen to 1e-4 of its height this many excitatory ranges from the data.
MARGIN_RANGES = 3

# The default cell resolves the input, and the excitation with this many cells at least...
FINE_CELLS_PER_RANGE = 6
# ...unless the grid would have more cells than this, a few milliseconds for each step.
CELLS = 2**21
# It never grows past this: the lattice would then pin the fronts.
LEAST_CELLS_PER_RANGE = 2

# A value is a stray if it lies this many times the width of the rest, or of the kernel, from them.
STRAY_DISTANCE = 10
# More distinct values than this at one end of a column, or more of the weight, may be a cluster.
MOST_STRAY_VALUES = 4
MOST_STRAY_SHARE = 0.1

"""What the field paper leaves open, and what is used in its place."""

# The paper's kernels need a gain above 2.4 to hold any bubble. From about 10 its clusters merge in
# the order that it shows, and from about 100 they also suppress the noise around them.
GAIN = 100.0

# The paper's pictures are a tenth of tau apart, and fronts cross a kernel's width in less.
STEPS_PER_TAU = 50

# The six steps look at every time step for this many tau: the start is then forgotten to 1%.
WATCHED_TAUS = 5

# Fronts creep to a halt, which takes tens of tau.
SETTLING_TAUS = 100

# Excitation has fallen to 1e-4 of its height this many excitatory ranges from the data.
MARGIN_RANGES = 3

# The default cell resolves the input, and the excitation with this many cells at least...
FINE_CELLS_PER_RANGE = 6
# ...unless the grid would have more cells than this, a few milliseconds for each step.
CELLS = 2**21
# It never grows past this: the lattice would then pin the fronts.
LEAST_CELLS_PER_RANGE = 2

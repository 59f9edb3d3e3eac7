"""Second-order clustering: one answer from many, by how often rows fall together."""

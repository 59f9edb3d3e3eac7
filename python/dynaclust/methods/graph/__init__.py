"""The field on a neighbour graph: for more than three columns, and for any metric."""

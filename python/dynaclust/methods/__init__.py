"""The ways from rows to a model."""

"""The field paper's six steps."""

"""The automatic method for up to three columns."""

"""Labelled sets, their scores, and the check that the scores do not fall."""

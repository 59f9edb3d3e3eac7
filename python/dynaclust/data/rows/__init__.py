"""Fits that see their rows a chunk at a time, and keep nothing for each."""

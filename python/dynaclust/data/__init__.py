"""Rows, distances and neighbours, before any method has seen them."""

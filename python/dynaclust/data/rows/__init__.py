"""Rows that can be read again and again, wherever they are kept, and what a pass gathers."""

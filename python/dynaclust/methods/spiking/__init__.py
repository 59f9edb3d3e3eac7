"""Clustering by the firing of pulse-coupled neurons."""

"""Figures. Each function draws on `ax`, or on new axes, and returns the axes."""

from dynaclust.plot import backend as _backend  # noqa: F401  Before matplotlib.
from dynaclust.plot.consensus import correlation, projection
from dynaclust.plot.fields import animate, bubbles, field
from dynaclust.plot.images import segments
from dynaclust.plot.points import clusters
from dynaclust.plot.spikes import raster
from dynaclust.plot.trees import dendrogram, lifetimes

__all__ = [
    "animate",
    "bubbles",
    "clusters",
    "correlation",
    "dendrogram",
    "field",
    "lifetimes",
    "projection",
    "raster",
    "segments",
]

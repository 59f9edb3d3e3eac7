"""Views of a clustering that need no matplotlib: a plane, polygons and a page."""

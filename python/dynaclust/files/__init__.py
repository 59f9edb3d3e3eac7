"""Tables, distance matrices and images, read as people save them and written back whole."""

"""The field paper: its kernels, its theory of bubbles, its evolution and its six steps."""

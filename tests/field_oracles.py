"""The field paper's equations, as slowly and literally as NumPy allows. Lengths are in cells."""

import numpy as np


def positions(shape):
    return np.indices(shape).reshape(len(shape), -1).T


def offsets(shape):
    """z_i - z_j for every pair of cells."""
    cells = positions(shape)
    return cells[:, None] - cells[None]


def g(distance, sigma):
    """Equation 2.5."""
    return np.exp(-(distance**2) / sigma**2)


def gaussian_weights(shape, deviation, mass=1.0, reach=4.0):
    """The matrix of a Gaussian that is cut off along each axis and scaled to the given mass."""
    radius = int(reach * deviation + 0.5)
    total = g(np.arange(-radius, radius + 1), deviation * 2**0.5).sum()
    along = g(offsets(shape), deviation * 2**0.5) * (abs(offsets(shape)) <= radius) / total
    return mass * along.prod(axis=2)


def ball_weights(shape, radius, weight):
    return weight * (np.linalg.norm(offsets(shape), axis=2) <= radius)


def heaviside(u):
    return (u > 0) * 1.0


def euler_states(w, s, u, h, tau, time_step, steps, theta=heaviside):
    """Equation 2.6, with theta(u_j) in the sum: the state before and after each step."""
    states = [np.ravel(u).astype(float)]
    for _ in range(steps):
        u = states[-1]
        states.append(u + time_step / tau * (-u + w @ theta(u) + np.ravel(s) - h))
    return np.reshape(states, (steps + 1, *np.shape(s)))


def binned(points, weights, shape):
    """Equation 3.1 on a grid: each point is shared by a tent one cell wide on each side."""
    tents = np.maximum(0, 1 - abs(positions(shape)[:, None] - points[None])).prod(axis=2)
    return (tents @ weights).reshape(shape)


def peak_above(state, cell):
    """Step 4: steepest ascent from a cell."""
    cells = positions(state.shape)
    while True:
        around = cells[abs(cells - cell).max(axis=1) == 1]
        rises = state[tuple(around.T)] - state[tuple(cell)]
        slopes = rises / np.linalg.norm(around - cell, axis=1)
        if slopes.max() <= 0:
            return tuple(cell)
        cell = around[slopes.argmax()]

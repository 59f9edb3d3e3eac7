"""A network of two hidden layers, trained by Adam, in the layout that the core reads."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

BATCH = 512
RATE, DECAY = 4e-3, 0.03
# Noise on the inputs, in standard deviations, which keeps a network from knowing scenes by heart.
JITTER = 0.07


class Examples(NamedTuple):
    numbers: np.ndarray
    # With one column, a probability. With more, one for each of some exclusive classes.
    targets: np.ndarray
    weights: np.ndarray
    sources: np.ndarray  # A hash of the public source, or 0.

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, kept: np.ndarray) -> "Examples":
        return Examples(*(column[kept] for column in self))


class Network(NamedTuple):
    least: np.ndarray
    greatest: np.ndarray
    layers: list[np.ndarray]  # Each has the biases, and then a row for each input.

    @classmethod
    def constant(cls, inputs: int, odds: list[float]) -> "Network":
        last = np.array([odds, [0] * len(odds)], np.float32)
        blank = [np.zeros((width + 1, 1), np.float32) for width in (inputs, 1)]
        return cls(np.zeros(inputs, np.float32), np.zeros(inputs, np.float32), [*blank, last])

    def odds(self, numbers: np.ndarray) -> np.ndarray:
        """In bits."""
        return _activities(self.layers, numbers.clip(self.least, self.greatest))[-1]

    def flat(self) -> np.ndarray:
        widths = [len(self.least), *(layer.shape[1] for layer in self.layers)]
        parts = [widths, self.least, self.greatest, *(layer.T.ravel() for layer in self.layers)]
        return np.concatenate(parts).astype(np.float32)


def _activities(layers: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    activities = [inputs]
    for layer in layers:
        sums = activities[-1] @ layer[1:]
        sums += layer[0]
        activities.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    return activities


def _probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[1] == 1:
        return 1 / (1 + np.exp(-logits.clip(-30, 30)))
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def train(examples: Examples, hidden: tuple[int, int], epochs: int, seed: int) -> Network:
    """Minimises the weighted cross-entropy."""
    random = np.random.default_rng(seed)
    sample = examples.numbers[random.integers(len(examples.numbers), size=100_000)].astype("f4")
    least, greatest = np.quantile(sample, [0.0005, 0.9995], axis=0).astype("f4")
    sample = sample.clip(least, greatest)
    mean, per_unit = sample.mean(axis=0, dtype=float).astype("f4"), 1 / (sample.std(axis=0) + 1e-3)
    weights = (examples.weights / examples.weights.mean() / BATCH).astype("f4")[:, None]

    widths = [len(mean), *hidden, examples.targets.shape[1]]
    layers = [
        random.normal(0, np.sqrt(1 / inputs), (inputs + 1, outputs)).astype("f4")
        for inputs, outputs in pairwise(widths)
    ]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    jitter = random.normal(0, JITTER, (8 * BATCH, len(mean))).astype("f4")
    batches = len(weights) // BATCH
    for epoch in range(epochs):
        order = random.permutation(len(weights))[: batches * BATCH].reshape(-1, BATCH)
        for step, batch in enumerate(order, epoch * batches + 1):
            inputs = examples.numbers.take(batch, axis=0)
            np.minimum(np.maximum(inputs, least, out=inputs), greatest, out=inputs)
            inputs -= mean
            inputs *= per_unit
            inputs += jitter[(start := random.integers(len(jitter) - BATCH)) : start + BATCH]
            activities = _activities(layers, inputs)
            error = (_probabilities(activities[-1]) - examples.targets[batch]) * weights[batch]
            rate = np.float32(RATE * min(step / 300, 1.003 - step / (epochs * batches)))
            for index in reversed(range(len(layers))):
                slope = np.vstack([error.sum(axis=0), activities[index].T @ error])
                if index:
                    error = error @ layers[index][1:].T
                    error *= activities[index] > 0
                means[index] += 0.1 * (slope - means[index])
                # The floor keeps a dead unit's numbers from becoming denormal, which is slow.
                means[index] += 1e-20
                squares[index] += 0.004 * (slope * slope + 1e-16 - squares[index])
                layers[index] -= rate * (
                    means[index] / np.sqrt(squares[index]) + DECAY * layers[index]
                )

    layers[0][1:] *= per_unit[:, None]
    layers[0][0] -= mean @ layers[0][1:]
    layers[-1] /= np.float32(np.log(2))
    for layer in layers:
        layer[np.abs(layer) < 1e-5] = 0
    return Network(least, greatest, layers)

"""Sentence embeddings of texts with known topics: all-MiniLM-L6-v2 on library documentation.

Each text is the opening of a public docstring, and its topic is the module that it documents.
Needs `pip install onnxruntime "tokenizers>=1" huggingface_hub`.
"""

import importlib
import inspect
from functools import reduce

import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
TOPICS = [
    "asyncio",
    "matplotlib.pyplot",
    "numpy.polynomial.chebyshev",
    "polars:DataFrame",
    "scipy.interpolate",
    "scipy.linalg",
    "scipy.ndimage",
    "scipy.optimize",
    "scipy.signal",
    "scipy.special",
    "scipy.stats",
    "sklearn.datasets",
    "sklearn.linear_model",
    "sklearn.metrics",
    "os",
    "decimal:Context",
]


def documentation() -> tuple[list[str], np.ndarray]:
    topic_of = {}
    for topic, name in enumerate(TOPICS):
        module, *path = name.split(":")
        home = reduce(getattr, path, importlib.import_module(module))
        for member, value in inspect.getmembers(home, callable):
            words = (inspect.getdoc(value) or "").split("\nParameters\n")[0].split()
            if not member.startswith("_") and len(words) >= 5:
                topic_of.setdefault(" ".join(words[:40]), topic)
    return list(topic_of), np.array(list(topic_of.values()))


def embed(texts: list[str]) -> np.ndarray:
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    encoder = tokenizer.compile()
    options = SessionOptions()
    options.intra_op_num_threads = 1
    model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def mean_token(text: str) -> np.ndarray:
        tokens = np.array([encoder.encode(text).ids])
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return model.run(None, inputs)[0][0].mean(axis=0)

    return np.array([mean_token(text) for text in texts])

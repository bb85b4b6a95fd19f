"""DeBERTa-v3's forward pass for one sequence, as in He and others, 2021 (arXiv:2006.03654 and arXiv:2111.09543).

It is written out here because the library that has it needs PyTorch, which is gigabytes on Linux, and is no faster.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from copydesk.local_judge.model_config import ModelConfig

Floats = NDArray[np.float32]

_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, config: ModelConfig, weights_file: Path) -> None:
        self._config = config
        self._weights: dict[str, Floats] = load_file(weights_file)
        # The words are the largest table, and a text needs few of them, so they stay as they are stored.
        for name in self._weights.keys() - {_WORDS}:
            self._weights[name] = self._weights[name].astype(np.float32, copy=False)

        self._layers = [f"deberta.encoder.layer.{number}" for number in range(config.num_hidden_layers)]
        distances = self._normalised(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")
        # These do not depend on the text, so they are worked out once.
        self._distances = {
            (layer, role): self._heads(distances, layer, role) for layer in self._layers for role in ("query", "key")
        }

    def probabilities(self, tokens: list[int]) -> list[float]:
        """Of each label, in the order of their ids."""
        states = self._normalised(self._weights[_WORDS][tokens].astype(np.float32), "deberta.embeddings")
        buckets = self._buckets(len(tokens))
        for layer in self._layers:
            attended = self._linear(self._attention(states, layer, buckets), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalised(states + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output")
        pooled = _gelu(self._linear(states[0], "pooler.dense"))
        return [float(each) for each in _softmax(self._linear(pooled, "classifier"))]

    def _buckets(self, length: int) -> NDArray[np.intp]:
        """For each pair of tokens, the row for their distance. Near ones have a row each, and far ones share rows."""
        count = self._config.position_buckets
        near, farthest = count // 2, self._config.max_position_embeddings - 1
        distance = np.subtract.outer(np.arange(length), np.arange(length))
        far = near + np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log(farthest / near) * (near - 1))
        bucket = np.where(abs(distance) <= near, distance, np.sign(distance) * far)
        return np.asarray(np.clip(bucket + count, 0, 2 * count - 1), np.intp)

    def _attention(self, states: Floats, layer: str, buckets: NDArray[np.intp]) -> Floats:
        """A score has three terms: word to word, word to distance, and distance to word."""
        queries, keys, values = (self._heads(states, layer, role) for role in ("query", "key", "value"))
        key_distances, query_distances = self._distances[layer, "key"], self._distances[layer, "query"]
        # Places in a flattened table of tokens by distances, which is the quickest way to pick from one.
        row_starts = np.arange(len(states)) * key_distances.shape[1]
        by_query, by_key = buckets + row_starts[:, None], buckets + row_starts
        attended = []
        for head, (query, key, value) in enumerate(zip(queries, keys, values, strict=True)):
            scores = query @ key.T
            scores += (query @ key_distances[head].T).take(by_query)
            scores += (key @ query_distances[head].T).take(by_key)
            attended.append(_softmax(scores * (3 * query.shape[1]) ** -0.5) @ value)
        return np.concatenate(attended, axis=1)

    def _heads(self, states: Floats, layer: str, role: str) -> Floats:
        projected = self._linear(states, f"{layer}.attention.self.{role}_proj")
        return projected.reshape(len(states), self._config.num_attention_heads, -1).swapaxes(0, 1)

    def _linear(self, states: Floats, name: str) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, states: Floats, name: str) -> Floats:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config.layer_norm_eps)
        standard: Floats = (states - states.mean(axis=-1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Floats) -> Floats:
    """The usual approximation, since NumPy has no error function."""
    result: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
    return result


def _softmax(scores: Floats) -> Floats:
    # The floor keeps out subnormal numbers, on which some processors are many times slower.
    powers = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -50))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares

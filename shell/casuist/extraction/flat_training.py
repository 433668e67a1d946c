"""Training FLAT. This is the only module that needs PyTorch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch.nn import functional

from casuist.extraction.chain import Tags
from casuist.extraction.entities import Sentence, score_entities
from casuist.extraction.flat import Array, Flat, Lattice, Network, Operations
from casuist.extraction.gradients import get_crf_gradient
from casuist.extraction.lexicon import batch_by_length
from casuist.extraction.model import Model
from casuist.extraction.ngrams import Integers
from casuist.extraction.training_input import TrainingInput

_EPOCHS = 6
_MIN_STEPS = 400
_BATCH_SIZE = 1000
"""In characters."""
_LEARNING_RATE = 0.004
_WARM_UP = 0.05
_MARGIN = 2.5
_HOLDOUT = 25
"""Every n-th sentence is held out for validation, if the corpus is large enough."""
_MIN_HOLDOUT = 100
_F1_NOISE, _F1_DIVERGENCE = 0.02, 0.3
"""Drops in validation F1 that count as noise and as divergence."""

T = TypeVar("T")


class TorchOperations(Operations):
    """The operations in PyTorch. Without `random` there is no dropout, as in NumPy."""

    def __init__(self, random: np.random.Generator | None = None) -> None:
        self._random = random

    def to_array(self, values: Array) -> Array:
        return torch.from_numpy(values)

    def embed(self, table: Array, indices: Array) -> Array:
        return functional.embedding(indices, table)

    def concatenate(self, parts: list[Array], axis: int) -> Array:
        return torch.cat(parts, axis)

    def gather_last(self, values: Array, indices: Array) -> Array:
        return values.gather(-1, indices.expand(-1, values.shape[1], -1, -1))

    def relu(self, values: Array) -> Array:
        return values.relu()

    def softmax(self, scores: Array) -> Array:
        return scores.softmax(-1)

    def normalize_layer(self, values: Array) -> Array:
        return functional.layer_norm(values, values.shape[-1:])

    def dropout(self, values: Array, rate: float) -> Array:
        if self._random is None:
            return values
        kept = self._random.random(values.shape, np.float32) >= rate
        return values * torch.from_numpy(kept / np.float32(1 - rate))


class _Batch(NamedTuple):
    lattice: Lattice
    targets: list[Integers]


def train_flat(data: TrainingInput) -> Model:
    indices = range(len(data.sentences))
    holdout = indices[::_HOLDOUT] if len(indices) >= _HOLDOUT * _MIN_HOLDOUT else range(0)
    sentences = [data.sentences[index] for index in indices if index not in holdout]
    passages = [data.passages[index] for index in indices if index not in holdout]
    flat = Flat.from_passages(passages)
    size = min(_BATCH_SIZE, sum(len(passage.text) for passage in passages) // 4)
    batches = []
    for batch in batch_by_length(passages, size):
        batch_lattice = flat.build_lattice([passages[n] for n in batch])
        batches.append(_Batch(batch_lattice, _encode_tags(data.tags, sentences, batch)))

    def score_holdout(model: Model) -> float:
        predicted = model.predict_entities([data.passages[index] for index in holdout])
        return score_entities([data.sentences[index] for index in holdout], predicted).overall.f1

    with _use_one_thread():
        return select_epoch(_run_epochs(data, flat, batches), score_holdout)


def select_epoch(epochs: Iterable[T], compute_f1: Callable[[T], float]) -> T:
    """Return the last epoch whose F1 is within noise of the best. Stop on divergence.

    The learning rate decays to zero, so later epochs tend to be better than a small sample shows.
    """
    best = 0.0
    for epoch in epochs:
        f1 = compute_f1(epoch)
        if f1 < best - _F1_DIVERGENCE:
            break
        if f1 >= best - _F1_NOISE:
            kept, best = epoch, max(best, f1)
    return kept


def _encode_tags(tags: Tags, sentences: Sequence[Sentence], batch: list[int]) -> list[Integers]:
    return [tags.encode_sentences([sentences[index]])[0] for index in batch]


@contextmanager
def _use_one_thread() -> Iterator[None]:
    """Use one thread: the arrays are too small for more, and sums would vary with the count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Attention produces many denormals, which are slow.
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def _run_epochs(data: TrainingInput, flat: Flat, batches: list[_Batch]) -> Iterator[Model]:
    random, count = np.random.default_rng(data.seed), data.tags.count
    shapes = {**flat.get_shapes(count), "transitions": (count, count)}
    weights = {name: _init_weight(name, shape, random) for name, shape in shapes.items()}
    network = Network(weights, TorchOperations(random))
    epochs = data.get_epoch_count(len(batches), _EPOCHS, _MIN_STEPS)
    steps = epochs * len(batches)
    optimiser, schedule = _create_optimiser(weights, steps)
    for epoch in range(epochs):
        for step, index in enumerate(random.permutation(len(batches)), epoch * len(batches)):
            lattice, targets = batches[index]
            optimiser.zero_grad()
            emissions = network.score_tags(_drop_inputs(lattice, random))
            _backpropagate_loss(data.tags, emissions, weights["transitions"], targets)
            optimiser.step()
            schedule.step()
            data.progress(step / steps)
        arrays = {name: weight.detach().numpy().copy() for name, weight in weights.items()}
        yield Model(data.tags, data.lexicon, flat, arrays)


def _init_weight(name: str, shape: tuple[int, ...], random: np.random.Generator) -> torch.Tensor:
    std = 0.6 / shape[0] ** 0.5 if name.endswith("_map") else 0.1
    std = 0 if name.endswith(("_bias", "transitions")) else std
    return torch.tensor(random.normal(0, std, shape), dtype=torch.float32, requires_grad=True)


def _create_optimiser(
    weights: Mapping[str, torch.Tensor], steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    # Each embedding row is updated rarely, so embeddings get a higher learning rate.
    dense = [name for name in weights if name.endswith(("_map", "_bias"))]
    dense_weights = [weights[name] for name in dense]
    sparse_weights = [weights[name] for name in weights if name not in dense]
    groups = [
        {"params": dense_weights, "lr": _LEARNING_RATE},
        {"params": sparse_weights, "lr": 3 * _LEARNING_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    return optimiser, torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, (steps - step) / (1 - _WARM_UP)) / steps
    )


def _drop_inputs(lattice: Lattice, random: np.random.Generator) -> Lattice:
    """Replace random characters, bigrams and words with unknown, and drop random words."""

    def drop_ids(indices: Integers, rate: float) -> Integers:
        return np.where(random.random(indices.shape) < rate, 0, indices)

    characters, words = np.hsplit(lattice.present, [lattice.characters.shape[1]])
    return lattice._replace(
        characters=drop_ids(lattice.characters, 0.05),
        bigrams=drop_ids(lattice.bigrams, 0.25),
        words=drop_ids(lattice.words, 0.3),
        present=np.hstack([characters, drop_ids(words, 0.15)]),
    )


def _backpropagate_loss(
    tags: Tags, emissions: torch.Tensor, transitions: torch.Tensor, targets: list[Integers]
) -> None:
    gradient = emissions.detach().numpy().copy()
    steps = tags.compute_factors(transitions.detach().numpy())
    step_gradient = np.zeros_like(steps)
    for scores, target in zip(gradient, targets, strict=True):
        get_crf_gradient(scores[: len(target)], target, steps, tags.outside, _MARGIN, step_gradient)
        scores[len(target) :] = 0
    transitions.grad = torch.from_numpy(step_gradient)
    torch.autograd.backward(emissions, torch.from_numpy(gradient))

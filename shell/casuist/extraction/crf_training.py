"""Trains the CRF with AdaGrad, one sentence at a time, with feature dropout."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from casuist.extraction.crf import LEXICON_FEATURES, Crf, get_starts
from casuist.extraction.gradients import add_scores, apply_adagrad, get_crf_gradient
from casuist.extraction.model import Model
from casuist.extraction.ngrams import Floats
from casuist.extraction.training_input import TrainingInput

_EPOCHS = 8
_MIN_STEPS = 3000
_LEARNING_RATE = 0.1
_INITIAL_ACCUMULATOR = 0.1
_MARGIN = 2.5
_DROPOUT = 0.3
_LEXICON_DROPOUT = 0.2
"""The fraction of sentences trained with no lexicon, so that character features suffice."""
_PRUNE_THRESHOLD = 0.02


def train_crf(data: TrainingInput) -> Model:
    crf = Crf.from_passages(data.passages)
    shapes = crf.get_shapes(data.tags.count)
    # All tables are concatenated, so that one row index addresses a feature's weights.
    bounds = np.cumsum([0, *(offsets * rows for offsets, rows, _ in shapes.values())])
    first = dict(zip(shapes, bounds, strict=False))
    features = [
        (name in LEXICON_FEATURES, (first[name] + at * shapes[name][1] + rows).astype(np.int32))
        for name, at, rows in crf.extract_features(data.passages)
    ]
    from_lexicon, columns = zip(*features, strict=True)
    weights = np.zeros((bounds[-1], data.tags.count), np.float32)
    transitions = _fit_weights(data, np.stack(columns, axis=1), np.array(from_lexicon), weights)
    keys, tables = {}, {"transitions": transitions}
    for name, flat in zip(shapes, np.split(weights, bounds[1:-1]), strict=True):
        table = flat.reshape(shapes[name])
        retained = np.abs(table) >= _PRUNE_THRESHOLD
        useful = retained.any(axis=(0, 2))
        useful[0] = True
        keys[name] = crf.keys[name][useful]
        tables[name] = np.where(retained[:, useful], table[:, useful], 0)
    return Model(data.tags, data.lexicon, replace(crf, keys=keys), tables)


def _fit_weights(
    data: TrainingInput, rows: NDArray[np.int32], from_lexicon: NDArray[np.bool_], weights: Floats
) -> Floats:
    """Train `weights` in place, and return the transitions."""
    tags, random = data.tags, np.random.default_rng(data.seed)
    starts = get_starts(data.passages)
    targets = [tags.encode_sentences([sentence])[0] for sentence in data.sentences]
    transitions = np.zeros((tags.count, tags.count), np.float32)
    squares, step_squares = (np.full_like(a, _INITIAL_ACCUMULATOR) for a in (weights, transitions))
    epochs = data.get_epoch_count(len(targets), _EPOCHS, _MIN_STEPS)
    order = np.concatenate([random.permutation(len(targets)) for _ in range(epochs)])
    for step, index in enumerate(order):
        target = targets[index]
        features = rows[starts[index] : starts[index] + len(target)]
        kept = random.random(features.shape, np.float32) >= _DROPOUT
        scales = kept.astype(np.float32) / np.float32(1 - _DROPOUT)
        if random.random() < _LEXICON_DROPOUT:
            scales[:, from_lexicon] = 0
        scores = np.zeros((len(target), tags.count), np.float32)
        step_gradient, factors = np.zeros_like(transitions), tags.compute_factors(transitions)
        add_scores(features, scales, weights, scores)
        get_crf_gradient(scores, target, factors, tags.outside, _MARGIN, step_gradient)
        apply_adagrad(features, scales, scores, weights, squares, _LEARNING_RATE)
        step_squares += step_gradient * step_gradient
        transitions -= _LEARNING_RATE * step_gradient / np.sqrt(step_squares)
        if step % 200 == 0:
            data.progress(step / len(order))
    return transitions

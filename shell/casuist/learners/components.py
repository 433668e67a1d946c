"""The bundled components. Each `paper` preset follows its publication as far as it is specified."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from casuist.learners import art, radial
from casuist.learners.butterfly_optimizer import ButterflySearch
from casuist.learners.genetic import GeneticSearch
from casuist.learners.perceptron import Perceptron
from casuist.learners.protocol import Arrays, Component, Examples
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats, IndexArray

Presets = Mapping[str, Mapping[str, Any]]

_MAX_SEARCH_EXAMPLES = 400
"""A search only finds initial weights or hyperparameters, for which this many examples suffice."""
_PENALTIES = np.logspace(-3, 4, 29)
_KNOTS = 11


class Ridge(Component):
    """Ridge regression. If `penalty` is None, it minimizes the leave-one-out error."""

    penalty: float | None = Field(default=None, gt=0)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        centre, target_mean = examples.inputs.mean(axis=0), examples.targets.mean()
        left, singular, right = np.linalg.svd(examples.inputs - centre, full_matrices=False)
        targets = examples.targets - target_mean
        penalties = _PENALTIES if self.penalty is None else np.array([self.penalty])
        shares, projected = singular**2 / (singular**2 + penalties[:, None]), targets @ left
        denominators = np.maximum(1 - 1 / len(targets) - shares @ (left**2).T, 1e-12)
        errors = (((targets - (shares * projected) @ left.T) / denominators) ** 2).sum(axis=1)
        weights = (singular / (singular**2 + penalties[errors.argmin()]) * projected) @ right
        return {"weights": weights, "bias": np.array([target_mean - centre @ weights])}

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        result: Floats = inputs @ learned["weights"] + learned["bias"]
        return result


class Bp(Component):
    """An ensemble of perceptrons with random initial weights, trained by Levenberg-Marquardt."""

    presets: ClassVar[Presets] = {
        "paper": {"hidden": 20, "networks": 1, "decay": 0, "scaling": "range", "shrink": False}
    }

    shrink: bool | None = True
    hidden: int = Field(default=6, ge=1, le=100)
    networks: int = Field(default=4, ge=1, le=100)
    """Their outputs are averaged."""
    scaling: Literal["mixed", "ranks", "standard", "range"] = "mixed"
    """With `mixed`, the networks alternate between ranks and z-scores."""
    decay: float | None = Field(default=None, ge=0)
    """If None, it is set per input by Bayesian evidence, and `epochs` and `goal` are ignored."""
    epochs: int = Field(default=10_000, ge=1, le=100_000)
    goal: float = Field(default=1e-5, ge=0)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        inputs, targets = examples.inputs, examples.targets
        low, span = (targets.min(), np.ptp(targets) or 1.0) if self.scaling == "range" else (0, 1)
        learned = {
            "knots": np.quantile(inputs, np.linspace(0, 1, _KNOTS), axis=0),
            "target": np.array([low, span], np.float64),
        }
        network = Perceptron(inputs.shape[1], self.hidden)
        results = [
            self._train_network(
                network, self._scale_inputs(learned, inputs, index), (targets - low) / span, random
            )
            for index in range(self.networks)
        ]
        return {**learned, "weights": np.array(results)}

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        network, (low, span) = Perceptron(inputs.shape[1], self.hidden), learned["target"]
        outputs = [
            network.compute_outputs(weights[None], self._scale_inputs(learned, inputs, index))[0]
            for index, weights in enumerate(learned["weights"])
        ]
        result: Floats = low + span * np.mean(outputs, axis=0)
        return result

    def initialize_weights(
        self, network: Perceptron, rows: Floats, targets: Floats, random: np.random.Generator
    ) -> Floats:
        return random.uniform(-1, 1, network.size)

    def _train_network(
        self, network: Perceptron, rows: Floats, targets: Floats, random: np.random.Generator
    ) -> Floats:
        start = self.initialize_weights(network, rows, targets, random)
        if self.decay is None:
            return network.train_regularized(start, rows, targets)
        decay = np.full(network.size, self.decay)
        return network.minimize_loss(start, rows, targets, decay, self.epochs, self.goal)[0]

    def _scale_inputs(self, learned: Arrays, inputs: Floats, index: int) -> Floats:
        knots = learned["knots"]
        scaling = ("ranks", "standard")[index % 2] if self.scaling == "mixed" else self.scaling
        if scaling == "range":
            return 2 * _scale_min_max(inputs, knots[0], knots[-1]) - 1
        if scaling == "standard":
            return inputs
        return np.column_stack([_to_ranks(*pair) for pair in zip(inputs.T, knots.T, strict=True)])


class GaBp(Bp):
    presets: ClassVar[Presets] = {
        "paper": {**Bp.presets["paper"], "population": 100, "generations": 200}
    }

    population: int = Field(default=40, ge=2, le=1000)
    generations: int = Field(default=30, ge=1, le=100_000)
    crossover: float = Field(default=0.3, ge=0, le=1)
    mutation: float = Field(default=0.1, ge=0, le=1)

    def initialize_weights(
        self, network: Perceptron, rows: Floats, targets: Floats, random: np.random.Generator
    ) -> Floats:
        sampled = _sample_rows(len(rows), random)
        rows, targets = rows[sampled], targets[sampled]

        def compute_errors(population: Floats) -> Floats:
            result: Floats = ((network.compute_outputs(population, rows) - targets) ** 2).mean(
                axis=1
            )
            return result

        search = GeneticSearch(self.population, self.generations, self.crossover, self.mutation)
        return search(compute_errors, network.size, (-1, 1), random).point


class Rbf(Component):
    """An RBF network with k-means centers, one width, and weights from ridge regression."""

    presets: ClassVar[Presets] = {"paper": {"nodes": 10, "pca": 0.9, "keep": 6, "shrink": False}}

    nodes: int = Field(default=40, ge=2, le=500)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        centres = radial.fit_k_means(examples.inputs, self.nodes, random)
        shape = radial.ShapeEncoding(examples.inputs, examples.targets, centres)
        return shape.decode_network(np.full(shape.size, 0.5))

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        return radial.compute_outputs(learned, inputs)


class BoaRbf(Rbf):
    """`Rbf` with butterfly optimization of its hyperparameters or (as published) all parameters."""

    improved: ClassVar[bool] = False
    presets: ClassVar[Presets] = {
        "paper": {
            **Rbf.presets["paper"],
            "search": "network",
            "moves": "published",
            "population": 30,
            "iterations": 100,
        }
    }

    search: Literal["shape", "network"] = "shape"
    moves: Literal["relative", "published"] = "relative"
    population: int = Field(default=20, ge=2, le=1000)
    iterations: int = Field(default=50, ge=1, le=100_000)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        search = ButterflySearch(
            self.population, self.iterations, self.improved, self.moves == "published"
        )
        inputs, targets = examples.inputs, examples.targets
        if self.search == "network":
            return self._optimize_network(search, examples, random)
        sampled, centres = (
            _sample_rows(len(inputs), random),
            radial.fit_k_means(inputs, self.nodes, random),
        )
        shape = radial.ShapeEncoding(inputs[sampled], targets[sampled], centres)
        genes = search(shape.compute_errors, shape.size, (0, 1), random).point
        return radial.ShapeEncoding(inputs, targets, centres).decode_network(genes)

    def _optimize_network(
        self, search: ButterflySearch, examples: Examples, random: np.random.Generator
    ) -> Arrays:
        table = np.column_stack([examples.inputs, examples.targets])
        low, high = table.min(axis=0), table.max(axis=0)
        scaled, span = _scale_min_max(table, low, high), np.where(high > low, high - low, 1)
        coding = radial.NetworkEncoding(scaled[:, :-1], scaled[:, -1], self.nodes)
        network = coding.decode_network(
            search(coding.compute_errors, coding.size, (0, 1), random).point
        )
        return {
            "scales": 1 / span[:-1],
            "centres": low[:-1] + span[:-1] * network["centres"],
            "widths": network["widths"],
            "weights": span[-1] * network["weights"],
            "bias": low[-1] + span[-1] * network["bias"],
        }


class IboaRbf(BoaRbf):
    """`BoaRbf` with a good point set, Levy flights and an adaptive switch probability."""

    improved: ClassVar[bool] = True


class Art1(Component):
    """ART1 clustering: a query's cluster (from 1; 0 for none) and its familiarity."""

    predicts: ClassVar[bool] = False
    scores: ClassVar[tuple[str, ...]] = ("cluster", "familiarity")
    # The paper gives neither its cuts nor its vigilance, only the method.
    presets: ClassVar[Presets] = {"paper": {}}

    intervals: int = Field(default=4, ge=2, le=1000)
    cluster_size: float = Field(default=20, ge=1)
    vigilance: float | None = Field(default=None, gt=0, le=1)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        learned = {"wraps": np.array([kind is Kind.ANGLE for kind in examples.kinds], np.float64)}
        for index, kind in enumerate(examples.kinds):
            learned[f"cuts {index}"] = art.compute_bin_edges(
                examples.inputs[:, index], kind, self.intervals
            )
        codes = random.permutation(_bin_inputs(learned, examples.inputs))
        network = art.train_network(codes, self.cluster_size, self.vigilance)
        learned["vigilance"] = np.array([network.vigilance])
        return {**learned, "templates": np.array(network.templates)}

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        templates = learned["templates"].astype(np.intp).tolist()
        network = art.Network(float(learned["vigilance"][0]), templates)
        clusters, familiarity = network.classify_rows(_bin_inputs(learned, inputs))
        return np.column_stack([np.where(np.isnan(familiarity), np.nan, clusters + 1), familiarity])


def _bin_inputs(learned: Arrays, inputs: Floats) -> IndexArray:
    columns = [
        art.bin_values(inputs[:, index], learned[f"cuts {index}"], wraps=bool(wraps))
        for index, wraps in enumerate(learned["wraps"])
    ]
    return np.column_stack(columns)


def _sample_rows(size: int, random: np.random.Generator) -> IndexArray:
    return random.permutation(size)[:_MAX_SEARCH_EXAMPLES]


def _scale_min_max(values: Floats, low: Floats, high: Floats) -> Floats:
    return (values - low) / np.where(high > low, high - low, 1)


def _to_ranks(values: Floats, knots: Floats) -> Floats:
    """Return the ranks of `values` among the examples, scaled like z-scores."""
    distinct, inverse = np.unique(knots, return_inverse=True)
    ranks = np.bincount(inverse, np.linspace(-1.7, 1.7, len(knots))) / np.bincount(inverse)
    return np.asarray(np.interp(values, distinct, ranks))

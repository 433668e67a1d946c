"""Radial basis function networks, and two encodings of one as genes for an optimizer."""

from dataclasses import dataclass

import numpy as np

from casuist.learners.protocol import Arrays
from casuist.vocabulary.columns import Floats

_LLOYD_STEPS = 10
_WIDTHS = (0.25, 4.0)
"""In units of the typical distance between two examples."""
_PENALTIES = (1e-5, 1e2)
_PENALTY_STEPS = 22
_RELEVANCE = 2.0
"""The maximum absolute logarithm of an input's scale."""
_EXAMPLES_PER_INPUT = 10
"""With fewer, some inputs look relevant by chance, so uneven scales are penalized more."""


def compute_sq_dists(rows: Floats, centres: Floats) -> Floats:
    """Return squared distances from `rows` to `centres`; either may have a batch dimension."""
    squares: Floats = rows @ (-2 * centres.swapaxes(-1, -2))
    squares += (rows**2).sum(-1)[..., :, None]
    squares += (centres**2).sum(-1)[..., None, :]
    return np.maximum(squares, 0, out=squares)


def compute_outputs(network: Arrays, rows: Floats) -> Floats:
    squares = compute_sq_dists(rows * network["scales"], network["centres"] * network["scales"])
    nodes = np.exp(-squares / (2 * network["widths"] ** 2))
    result: Floats = nodes @ network["weights"] + network["bias"]
    return result


def fit_k_means(rows: Floats, count: int, random: np.random.Generator) -> Floats:
    """Return `count` k-means centers, or the distinct rows if there are no more than that."""
    centres: Floats = random.permutation(np.unique(rows, axis=0))[:count]
    for _step in range(_LLOYD_STEPS):
        labels = compute_sq_dists(rows, centres).argmin(axis=1)
        sums, sizes = np.zeros_like(centres), np.bincount(labels, minlength=len(centres))[:, None]
        np.add.at(sums, labels, rows)
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
    return centres


@dataclass(frozen=True, eq=False)
class NetworkEncoding:
    """Genes in [0, 1] for the node count, centres, widths, weights and bias, in that order."""

    rows: Floats
    targets: Floats
    """In [0, 1], like `rows`."""
    nodes: int

    @property
    def size(self) -> int:
        return 2 + self.nodes * (len(self.rows.T) + 2)

    def compute_errors(self, population: Floats) -> Floats:
        """Return each individual's training mean squared error, with no penalty on node count."""
        fits = np.array(
            [compute_outputs(self.decode_network(genes), self.rows) for genes in population]
        )
        errors: Floats = ((fits - self.targets) ** 2).mean(axis=1)
        return errors

    def decode_network(self, genes: Floats) -> Arrays:
        count, width = self.nodes, self.rows.shape[1]
        used = min(count, 2 + int(genes[0] * (count - 1)))
        centres, widths, weights = np.split(genes[1:-1], [count * width, count * (width + 1)])
        return {
            "scales": np.ones(width),
            "centres": centres.reshape(count, width)[:used],
            "widths": 0.1 + 1.9 * widths[:used],
            "weights": 2 * weights[:used] - 1,
            "bias": 2 * genes[-1:] - 1,
        }


@dataclass(frozen=True, eq=False)
class ShapeEncoding:
    """Genes in [0, 1] for the width, the weights' penalty and each input's relevance.

    The centres are given, and the weights follow by ridge regression.
    """

    rows: Floats
    targets: Floats
    centres: Floats

    @property
    def size(self) -> int:
        return 3 + len(self.rows.T)

    def compute_errors(self, population: Floats) -> Floats:
        cost = max(_EXAMPLES_PER_INPUT * len(self.rows.T) / len(self.rows), 1)
        unevenness = cost * (_decode_relevance(population) ** 2).sum(axis=1)
        errors: Floats = self._compute_deviance(*self._build_equations(population)[:2]) + unevenness
        return errors

    def decode_network(self, genes: Floats) -> Arrays:
        """Return the network of `genes`, with weights averaged over penalties by their evidence.

        With few examples the penalty is uncertain, and the single best one would be unstable.
        """
        products, penalty, means, spread = (part[0] for part in self._build_equations(genes[None]))
        penalties = np.geomspace(*_PENALTIES, _PENALTY_STEPS)
        nodes = np.diag(np.append(np.ones(len(self.centres)), 0))
        variants = products + (penalties - penalty)[:, None, None] * nodes
        deviance = self._compute_deviance(variants, penalties)
        shares = np.exp((deviance.min() - deviance) / 2)
        solutions = np.linalg.solve(variants[:, :-1, :-1], variants[:, :-1, -1:])[:, :, 0]
        weights = shares @ solutions / shares.sum() / spread
        return {
            "scales": self._decode_scales(genes[None])[0],
            "centres": self.centres,
            "widths": np.ones(1),
            "weights": weights,
            "bias": np.array([self.targets.mean() - means @ weights]),
        }

    def _compute_deviance(self, products: Floats, penalties: Floats) -> Floats:
        """Return -2 times the log evidence, which penalizes complexity as well as error."""
        roots = np.log(np.linalg.cholesky(products).diagonal(axis1=1, axis2=2))
        complexity = 2 * roots[:, :-1].sum(axis=1) - len(self.centres) * np.log(penalties)
        deviance: Floats = 2 * (len(self.rows) - 1) * roots[:, -1] + complexity
        return deviance

    def _decode_scales(self, population: Floats) -> Floats:
        scales = np.exp(_decode_relevance(population))
        lengths = np.linalg.norm(scales, axis=1) * _interpolate_log(population[:, 0], *_WIDTHS)
        result: Floats = scales / lengths[:, None]
        return result

    def _build_equations(self, population: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the augmented normal equations, penalties, and activation means and spread."""
        scales, count = self._decode_scales(population)[:, None, :], len(self.centres)
        nodes = compute_sq_dists(self.rows * scales, self.centres * scales)
        nodes *= -0.5
        np.exp(nodes, out=nodes)
        means = nodes.mean(axis=1)
        nodes -= means[:, None, :]
        centred = self.targets - self.targets.mean()
        products = np.empty((len(population), count + 1, count + 1))
        products[:, :-1, :-1] = nodes.swapaxes(1, 2) @ nodes
        products[:, -1, :-1] = products[:, :-1, -1] = centred @ nodes
        # With activations scaled to unit total variance, the penalty is the noise-to-signal ratio.
        spread = np.sqrt(products[:, :-1, :-1].trace(axis1=1, axis2=2) / len(centred)) + 1e-9
        products[:, :-1, :] /= spread[:, None, None]
        products[:, :, :-1] /= spread[:, None, None]
        penalties = _interpolate_log(population[:, 1], *_PENALTIES)
        products[:, range(count), range(count)] += penalties[:, None]
        products[:, -1, -1] = centred @ centred + 1e-6
        return products, penalties, means, spread


def _decode_relevance(population: Floats) -> Floats:
    """Return log input scales. One gene multiplies all, so one step can make them equal."""
    return _RELEVANCE * population[:, 2:3] * (2 * population[:, 3:] - 1)


def _interpolate_log(genes: Floats, low: float, high: float) -> Floats:
    return low * np.power(high / low, genes)

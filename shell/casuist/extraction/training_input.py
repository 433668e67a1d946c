"""The training input of both methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from casuist.extraction.chain import Tags
from casuist.extraction.entities import Sentence
from casuist.extraction.lexicon import Lexicon, Passage

Progress = Callable[[float], None]
"""A callback that receives the completed fraction of the work."""


@dataclass(frozen=True, eq=False)
class TrainingInput:
    sentences: Sequence[Sentence]
    passages: Sequence[Passage]
    """The same sentences, each matched against a lexicon that excludes its own fold."""
    tags: Tags
    lexicon: Lexicon
    epochs: int | None
    seed: int
    progress: Progress

    def get_epoch_count(self, steps_per_epoch: int, default: int, min_steps: int) -> int:
        """Return `epochs` if set, else `default`, increased to reach `min_steps`."""
        return self.epochs or max(default, min_steps // steps_per_epoch)

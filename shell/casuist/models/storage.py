"""Serialization of trained models to models.json."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.learners.protocol import Arrays
from casuist.models.validation import ValidationMetrics
from casuist.storage.files import decode_text, file_error, write_atomically

FORMAT = 1
FILE_NAME = "models.json"


@dataclass(frozen=True, eq=False)
class TrainedModel:
    declaration: str
    lessons: str | None
    """The digest of the training set; None disables the staleness check."""
    from_samples: bool
    case_ids: list[str]
    skill: ValidationMetrics | None
    arrays: Arrays
    """Data outside the component: input ranges, scaling and out-of-fold estimates."""
    learned: Arrays


def save_models(directory: Path, models: Mapping[str, TrainedModel]) -> None:
    path = directory / FILE_NAME
    if not models and not path.exists():
        return
    content = {name: _encode_model(model) for name, model in models.items()}
    data = {"format": FORMAT, "check": _compute_checksum(content), "models": content}
    with write_atomically(path) as temporary:
        temporary.write_bytes(json.dumps(data, separators=(",", ":")).encode() + b"\n")


def load_models(directory: Path) -> dict[str, TrainedModel]:
    """Return the stored models; none if the file is corrupt, so that `learn` can replace it."""
    path = directory / FILE_NAME
    try:
        data = json.loads(decode_text(path.read_bytes(), path))
        if (version := int(data["format"])) <= FORMAT:
            is_valid = data["check"] == _compute_checksum(data["models"])
            if not is_valid:
                return {}
            return {name: _decode_model(item) for name, item in data["models"].items()}
    except (FileNotFoundError, CasuistError, ValueError, TypeError, KeyError, RecursionError):
        return {}
    except OSError as error:
        raise file_error(path, error) from None
    raise create_error(_("format {version} needs a newer Casuist", version=version), Place(path))


def _compute_checksum(content: Any) -> str:
    return hashlib.blake2s(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def _encode_model(trained: TrainedModel) -> dict[str, Any]:
    content = asdict(trained)
    for key in ("arrays", "learned"):
        content[key] = {
            name: {"shape": array.shape, "type": array.dtype.kind, "values": array.ravel().tolist()}
            for name, array in content[key].items()
        }
    return content


def _decode_model(content: dict[str, Any]) -> TrainedModel:
    types = {"f": np.float64, "i": np.intp, "u": np.intp, "b": np.bool_}
    parts: dict[str, Any] = {
        key: {
            name: np.array(array["values"], types[array["type"]]).reshape(array["shape"])
            for name, array in content[key].items()
        }
        for key in ("arrays", "learned")
    }
    parts["skill"] = content["skill"] and ValidationMetrics(**content["skill"])
    return TrainedModel(**{**content, **parts})

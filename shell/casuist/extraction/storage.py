"""Saves and loads a tagger as a zip archive of arrays and JSON, with a checksum on each member."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from casuist.diagnostics import Place, create_error
from casuist.extraction.chain import Tags
from casuist.extraction.crf import Crf
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.flat import Flat
from casuist.extraction.lexicon import Lexicon
from casuist.extraction.model import Model, Tagger
from casuist.i18n import _
from casuist.storage.files import file_error, write_atomically

FORMAT = 1
FILE_NAME = "tagger.npz"
_DESCRIPTION = "description.json"
_MAX_BYTES = 2_000_000_000
_SCORERS: dict[str, type[Crf | Flat]] = {"crf": Crf, "flat": Flat}
_CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, RuntimeError),
)


def create_model_directory(directory: Path) -> None:
    """Create `directory`, so that an invalid path is reported before training."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise create_error(
            _("this is a file, but a model needs a folder"), Place(directory)
        ) from None
    except OSError as error:
        raise file_error(directory, error) from None


def save_tagger(model: Model, folder: Path, dictionary: Dictionary[str] | None = None) -> None:
    """Write `model`, and the `dictionary` that overrides it. Other files are not changed."""
    description = {
        "format": FORMAT,
        "method": model.scorer.METHOD,
        "types": model.tags.types,
        "names": model.scorer.names,
        "lexicon": model.lexicon.kinds,
        "dictionary": dictionary.entries if dictionary else {},
    }
    arrays = {f"keys/{name}": keys for name, keys in model.scorer.keys.items()}
    arrays |= {f"weights/{name}": w.astype(np.float16) for name, w in model.weights.items()}
    create_model_directory(folder)
    with (
        write_atomically(folder / FILE_NAME) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_DESCRIPTION, "w") as member:
            member.write(json.dumps(description, ensure_ascii=False).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_tagger(folder: Path) -> Tagger:
    """Load a tagger from the directory given to `save_tagger`, or from the archive in it."""
    path = folder if folder.is_file() else folder / FILE_NAME
    try:
        file = path.open("rb")
    except (FileNotFoundError, NotADirectoryError):
        hint = _("make one with: casuist extract train CORPUS -o DIR")
        raise create_error(_("there is no model here"), Place(folder), hint) from None
    except OSError as error:
        raise file_error(path, error) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read_tagger(archive, path)
    except _CORRUPTION_ERRORS:
        hint = _("copy it again, or train it again")
        message = _("this model is damaged, or is not a model")
        raise create_error(message, Place(path), hint) from None


def _read_tagger(archive: zipfile.ZipFile, path: Path) -> Tagger:
    if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
        raise create_error(
            _("the file is larger than {size} MB", size=_MAX_BYTES // 10**6), Place(path)
        )
    description = json.loads(archive.read(_DESCRIPTION))
    if (version := description["format"]) != FORMAT:
        message = _("this model has format {found}, not {known}", found=version, known=FORMAT)
        raise create_error(message, Place(path), _("update Casuist, or train the model again"))
    tags, scorer_type = Tags(description["types"]), _SCORERS[description["method"]]
    keys = {name: _read_array(archive, f"keys/{name}", np.int64) for name in scorer_type.TABLES}
    scorer = scorer_type(keys, description["names"])
    shapes = {**scorer.get_shapes(tags.count), "transitions": (tags.count, tags.count)}
    weights = {name: _read_array(archive, f"weights/{name}", np.float32) for name in shapes}
    _check_weights(weights, shapes)
    model = Model(tags, Lexicon(description["lexicon"]), scorer, weights)
    tagger = Tagger(model, Dictionary(description["dictionary"]))
    tagger.tag("trial")  # Inconsistent members fail here, not on the user's text.
    return tagger


def _read_array(archive: zipfile.ZipFile, name: str, dtype: type[np.generic]) -> Any:
    # zipfile verifies the checksum only if the member is read to its end.
    return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False).astype(dtype)


def _check_weights(weights: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...]]) -> None:
    for name, shape in shapes.items():
        if weights[name].shape != shape or not np.isfinite(weights[name]).all():
            raise ValueError(name)

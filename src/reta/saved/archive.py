"""A saved model is a zip archive: `model.json`, and each matrix as a NumPy .npy file.

Nothing in it is run: the arrays are numbers only, and functions are chosen by name from a list.
"""

import json
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from reta import __version__
from reta.document.output import PathLike, expanded, writing
from reta.formula.terms import MAX_COLUMNS
from reta.kinds.linear import LinearKind
from reta.messages import ReadError, _
from reta.saved.models import decode_model, encode_model

FORMAT, VERSION = "reta model", 1
_CONTENTS = "model.json"
_MOST_BYTES = 3 * 8 * (MAX_COLUMNS + 2) ** 2  # of the widest model's matrices
_MOST_JSON_BYTES = 2**28
_NUMBERS = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def write_model(kind: LinearKind, path: PathLike) -> Path:
    matrices: dict[str, np.ndarray[Any, Any]] = {}

    def plain(value: Any) -> Any:
        """Strict JSON, which has no NaN, and no room for a large matrix."""
        if isinstance(value, np.ndarray) and value.ndim > 1:
            matrices[name := f"{len(matrices) + 1}.npy"] = value
            return {"$matrix": name}
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        if isinstance(value, float) and not math.isfinite(value):
            return {"$number": json.dumps(value)}
        return value

    opening = {"format": FORMAT, "version": VERSION, "written_by": f"reta {__version__}"}
    contents = json.dumps(opening | plain(encode_model(kind)), allow_nan=False, indent=1)
    with (
        writing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
    ):
        with archive.open(_CONTENTS, "w") as entry:
            entry.write(contents.encode())
        for name, matrix in matrices.items():
            with archive.open(name, "w") as entry:
                np.save(entry, matrix, allow_pickle=False)
    return expanded(path)


def _starts_as_model(file: BinaryIO) -> bool:
    start = file.read(30 + len(_CONTENTS))  # a zip entry's header, and then its name
    return start.startswith(b"PK") and start.endswith(_CONTENTS.encode())


def read_model(path: PathLike) -> LinearKind:
    try:
        with expanded(path).open("rb") as file:
            if not _starts_as_model(file):
                raise _not_a_model(path)
            try:
                with zipfile.ZipFile(file) as archive:
                    return _read(archive, path)
            except (*_BROKEN_ZIP, *_DAMAGE, OSError) as error:
                message = _(
                    "{file} is damaged or cut short. Copy it again, or save the model anew."
                )
                raise ReadError(message.format(file=path)) from error
    except OSError as error:
        message = _("Cannot open the saved model {file}: {reason}.")
        raise ReadError(message.format(file=path, reason=error.strerror)) from error


def _read(archive: zipfile.ZipFile, path: PathLike) -> LinearKind:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > _MOST_BYTES or archive.getinfo(_CONTENTS).file_size > _MOST_JSON_BYTES:
        raise ValueError("larger than any model")
    text = archive.read(_CONTENTS)
    opening = json.loads(text)
    if not isinstance(opening, dict) or opening.get("format") != FORMAT:
        raise _not_a_model(path)
    if opening["version"] > VERSION:
        message = _(
            "{file} was saved by a newer reta, in version {version} of the format, and this one"
            " reads up to version {known}. Upgrade reta to open it."
        )
        raise ReadError(message.format(file=path, version=opening["version"], known=VERSION))

    def restored(record: dict[str, Any]) -> Any:
        if isinstance(word := record.get("$number"), str):
            return _NUMBERS[word]
        if isinstance(name := record.get("$matrix"), str):
            with archive.open(name) as entry:
                return np.lib.format.read_array(entry, allow_pickle=False)
        return record

    try:
        return decode_model(json.loads(text, object_hook=restored))
    except MemoryError as error:  # a matrix that claims more than its file holds
        raise ValueError from error


def _not_a_model(path: PathLike) -> ReadError:
    message = _(
        "{file} is not a saved model. One is written by model.save, or by reta fit with --save."
    )
    return ReadError(message.format(file=path))

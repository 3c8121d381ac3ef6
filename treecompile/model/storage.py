"""The JSON form of a model. It mirrors the IR's dataclasses, field for field."""

import dataclasses
import json
import math
import types
import typing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InvalidModelError, UnsupportedModelError
from .files import write_text
from .model import Model

FORMAT = "treecompile"
VERSION = 1

# JSON has no numbers for these.
_NON_FINITE = ("inf", "-inf", "nan")
_MOST_TEXT_BYTES = 2**26


def save_model(model: Model, path: Path) -> None:
    write_text(path, json.dumps(to_document(model), allow_nan=False, separators=(",", ":")) + "\n")


def to_document(model: Model) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "model": _encode(model)}


def from_document(document: dict[str, Any]) -> Model:
    if document.get("version") != VERSION:
        raise UnsupportedModelError(
            f"the model has format version {document.get('version')!r}, and this treecompile reads version {VERSION}"
        )
    return _decode(document.get("model"), Model, "model")


def _encode(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        fields = {field.name: _encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, np.ndarray):
        return _encode_array(value)
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _encode_array(array: np.ndarray) -> dict[str, Any]:
    flat = array.ravel()
    if array.dtype.kind in "biuU":
        data = flat.tolist()
    elif array.dtype.kind == "f":
        data = flat.tolist()
        for index in np.flatnonzero(~np.isfinite(flat)).tolist():
            data[index] = str(data[index])
    elif array.dtype.kind in "MmS":
        data = flat.astype(np.int64 if array.dtype.kind == "m" else str).tolist()
    else:
        data = [_encode(item) for item in flat]
        if strange := [item for item in data if not isinstance(item, str | int | float)]:
            raise UnsupportedModelError(f"the label {strange[0]!r} is neither text nor a number, so it cannot be saved")
    return {"dtype": str(array.dtype), "shape": array.shape, "data": data}


def _decode(value: Any, kind: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _decode(value, _member(value, arguments), where)
    if origin is typing.Literal and value in arguments:
        return value
    if origin is tuple and isinstance(value, list):
        return tuple(_decode(item, arguments[0], where) for item in value)
    if kind is np.ndarray and isinstance(value, dict):
        return _decode_array(value, where)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        return _decode_dataclass(value, kind, where)
    if type(value) is kind and not (kind is int and abs(value) >= 2**64):
        return value
    if kind is float and (value in _NON_FINITE or (type(value) is int and abs(value) < 2**64)):
        return float(value)
    raise InvalidModelError(f"the model is damaged: {where} cannot be {value!r:.40}")


def _member(value: Any, kinds: tuple[Any, ...]) -> Any:
    """The member of a union that a value claims to be. A wrong claim fails when it is decoded."""
    claim = value.get("type") if isinstance(value, dict) else type(value).__name__
    return next((kind for kind in kinds if kind.__name__ == claim), kinds[0])


def _decode_dataclass(value: dict[str, Any], kind: type, where: str) -> Any:
    fields = _fields(kind)
    if value.get("type") != kind.__name__:
        raise UnsupportedModelError(f"{where} has the unknown type {value.get('type')!r:.40}")
    if unknown := value.keys() - fields.keys() - {"type"}:
        raise UnsupportedModelError(f"{where} has the unknown field {min(unknown)!r:.40}")
    if absent := fields.keys() - value.keys():
        raise InvalidModelError(f"the model is damaged: {where} lacks {min(absent)!r}")
    return kind(**{name: _decode(value[name], field, f"{where}.{name}") for name, field in fields.items()})


@cache
def _fields(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _decode_array(value: dict[str, Any], where: str) -> np.ndarray:
    try:
        dtype, data = np.dtype(str(value["dtype"])), value["data"]
        allowed: dict[str, set[type]] = {
            "b": {bool},
            "i": {int},
            "u": {int},
            "m": {int},
            "f": {int, float, str},
            "O": {bool, int, float, str},
        }
        if dtype.kind == "V" or not set(map(type, data)) <= allowed.get(dtype.kind, {str}):
            raise ValueError(f"its entries are not all of the type {dtype}")
        # Text is padded to the width of its type, which a short file could make huge.
        if dtype.itemsize > 16 and dtype.itemsize * len(data) > _MOST_TEXT_BYTES:
            dtype = np.dtype(object)
        with np.errstate(over="raise"):
            return np.array(data, dtype).reshape(value["shape"])
    except (KeyError, TypeError, ValueError, ArithmeticError, SyntaxError) as error:
        raise InvalidModelError(f"the model is damaged: {where} is no array ({error})") from None

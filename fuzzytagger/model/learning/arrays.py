"""Nested dataclasses of arrays as one flat mapping, which is how a trained model is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Names = NDArray[np.str_]
Part = TypeVar("Part")


def flatten(part: Any, prefix: str = "") -> dict[str, NDArray[Any]]:
    state: dict[str, NDArray[Any]] = {}
    for name in (field.name for field in fields(part)):
        value = getattr(part, name)
        state |= flatten(value, f"{prefix}{name}.") if is_dataclass(value) else {prefix + name: value}
    return state


def unflatten(kind: type[Part], state: Mapping[str, NDArray[Any]], prefix: str = "") -> Part:
    values = {
        name: unflatten(hint, state, f"{prefix}{name}.")
        if isinstance(hint, type) and is_dataclass(hint)
        else state[prefix + name]
        for name, hint in get_type_hints(kind).items()
    }
    return kind(**values)


def columns_of(names: Names, known: Sequence[str]) -> Rows:
    """Each name's column, or -1: the vocabulary may have changed since the model was trained."""
    column = {name: number for number, name in enumerate(known)}
    return np.array([column.get(name, -1) for name in names.tolist()], np.intp)


def pick(table: Floats, columns: Rows) -> Floats:
    """Columns along the last axis, with zeros for -1."""
    return np.asarray(np.take(table, columns, axis=-1) * (columns >= 0), np.float32)

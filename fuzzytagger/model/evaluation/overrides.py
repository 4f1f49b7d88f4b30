"""A model's settings, changed for one evaluation."""

from collections.abc import Sequence
from dataclasses import asdict, is_dataclass, replace
from typing import Any

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.interface import KeywordModel

KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def override(models: Sequence[KeywordModel], changes: Sequence[str]) -> None:
    """Apply each `name=value` to the models that have such a setting."""
    tunable: list[Any] = [model for model in models if is_dataclass(vars(model).get("settings"))]
    known = list(dict.fromkeys(name for model in tunable for name in asdict(model.settings)))
    for change in changes:
        name, _, text = (part.strip().lower() for part in change.partition("="))
        if name not in known:
            others = f"There are: {', '.join(known)}." if known else "Only cmrm, fcmrm and far have any."
            raise TaggerError(f"There is no setting called {name!r}. {others}")
        for model in tunable:
            if hasattr(model.settings, name):
                value = _parsed(name, text, type(getattr(model.settings, name)))
                model.settings = replace(model.settings, **{name: value})


def _parsed(name: str, text: str, kind: type) -> object:
    try:
        return {"true": True, "false": False}[text] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise TaggerError(f"{name} must be {KINDS[kind]}, not {text!r}.") from None

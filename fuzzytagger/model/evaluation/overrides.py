"""A model's settings, changed for one evaluation."""

from collections.abc import Sequence

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.interface import KeywordModel, TunableModel

KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def override(models: Sequence[KeywordModel], changes: Sequence[str]) -> None:
    """Apply each `name=value` to the models that have such a setting."""
    tunable = [model for model in models if isinstance(model, TunableModel)]
    known = list(dict.fromkeys(name for model in tunable for name in model.tunable_settings()))
    for change in changes:
        name, _, text = (part.strip().lower() for part in change.partition("="))
        if name not in known:
            others = f"There are: {', '.join(known)}." if known else "Only cmrm, fcmrm and far have any."
            raise TaggerError(f"There is no setting called {name!r}. {others}")
        for model in tunable:
            if name in (settings := model.tunable_settings()):
                model.tune(name, _parsed(name, text, type(settings[name])))


def _parsed(name: str, text: str, kind: type) -> object:
    try:
        return {"true": True, "false": False}[text] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise TaggerError(f"{name} must be {KINDS[kind]}, not {text!r}.") from None

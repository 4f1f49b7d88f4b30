"""What a training offers, as `retrain` and `status` say it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzytagger.library.advice import Advice

MAX_WORDS = 8


def advice_lines(advice: Advice) -> Iterator[tuple[str, str]]:
    """Each with its heading."""
    if advice.waiting:
        losses = _listed(
            [f"“{each.word}” from {each.lost:,} of {each.of:,} photos" for each in advice.waiting]
        )
        how = "`tagger retrain --dry-run` shows that, and `tagger retrain` does it"
        yield "Waiting", f"the daemon's last retraining would have taken {losses}; {how}"
    if advice.to_learn:
        words = _listed([f"“{word}”" for word in advice.to_learn])
        yield "Offer", f"{words} could be learned from your photos; `tagger teach WORD` starts one"
    if advice.to_block:
        words = _listed([f"“{word}”" for word in advice.to_block])
        yield "Offer", f"you remove {words} nearly everywhere; `tagger block WORD` blocks one"


def _listed(texts: list[str]) -> str:
    more = f" and {len(texts) - MAX_WORDS:,} more" if len(texts) > MAX_WORDS else ""
    return ", ".join(texts[:MAX_WORDS]) + more

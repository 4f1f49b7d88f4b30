"""How well a description fits a photo, and whether that is well enough.

The description is one more blob, which competes with the shipped texts for each region. The constants were
chosen on COCO's training split, with the `train` rows of `benchmarks/descriptions.tsv` and with
`benchmarks/descriptions_judged.tsv`.

Shapes: N photos, R regions with the whole photo as the first, T texts with the description as the first.
"""

from __future__ import annotations

import re
from collections.abc import Container
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.keywords.spelling import fold
from fuzzytagger.model.blobs import SHARPNESS
from fuzzytagger.model.summaries import Floats, centred, fitted, rivals
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fuzzytagger.vision.siglip.features import Siglip

CUT_OFF = -4.6  # the logarithm of the least membership
# Some texts fit every photo a little better than others do. This share of that is taken off in a contest.
HANDICAP = 0.5
# How much nearer to some rival than to gibberish a description must lie, if the model knows each of its words
# whole, and if not. Vague words such as "happy" lie as near to gibberish as some nonsense does.
NEEDED_LEAD_OF_WORDS, NEEDED_LEAD = -0.02, 0.01
LONGEST_NAME = 3  # in words


class Description:
    """`filler` holds the folded words that say nothing of a picture, such as "the"."""

    def __init__(self, phrase: str, vocabulary: Vocabulary, features: Siglip, filler: Container[str]) -> None:
        vector, words = features.embed([phrase])[0], re.findall(r"\w[\w'-]*", phrase.lower())
        needed = NEEDED_LEAD_OF_WORDS if words and all(map(features.knows, words)) else NEEDED_LEAD
        self.is_nonsense = bool(np.vecdot(rivals(), vector).max() - fitted().gibberish @ vector < needed)
        parts = _parts(words, vocabulary, filler)
        named = [text for text in dict.fromkeys(parts) if text and len(parts) > 1]
        self.texts = centred(np.stack([vector, *(text_vectors(named, features) if named else ())]))

    def judge(self, cosines: Floats, rivalry: Floats) -> tuple[Floats, Floats]:
        """Each photo's score (N,), to rank by, and its margin (N,), which is above 0 if it is found.

        `cosines` (T, R, N) are those of the first T `texts`, and `rivalry` (R, N) is from the summaries. Any
        bus gives "red bus" enough membership, so a description must also score better than each word in it.
        """
        log_memberships = SHARPNESS * cosines - rivalry
        pooled = np.log(np.exp(2 * log_memberships[:, 1:]).mean(axis=1) + np.float32(1e-30)) / 2
        scores = (log_memberships[:, 0] + pooled) / 2
        contest = (
            scores - HANDICAP * SHARPNESS * (self.texts[: len(cosines)] @ fitted().typical_photo)[:, None]
        )
        lead = contest[0] - contest[1:].max(axis=0, initial=-np.inf)
        return scores[0], np.minimum(pooled[0] - CUT_OFF, lead)


def _parts(words: list[str], vocabulary: Vocabulary, filler: Container[str]) -> list[str]:
    """For each part of a phrase that is no filler, the text of the blob that it names, or else "".

    The longest name wins: "teddy bear" is one part, and names no bear.
    """
    texts, parts, start = {blob.name: blob.text for blob in vocabulary.blobs}, [], 0
    while start < len(words):
        for end in range(min(start + LONGEST_NAME, len(words)), start, -1):
            part = " ".join(words[start:end])
            if text := texts.get(vocabulary.name(part)) or texts.get(f"({part})", ""):
                break
        if fold(part) not in filler:
            parts.append(text)
        start = end
    return parts

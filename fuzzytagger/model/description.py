"""How well a description fits a photo, and whether that is well enough.

The description is one more blob, which competes with the shipped texts for each region. The constants were
chosen on COCO's training split, with the `train` phrases of `benchmarks/descriptions.tsv`.

Shapes: N photos, R regions with the whole photo as the first, T texts with the description as the first.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.blobs import SHARPNESS
from fuzzytagger.model.summaries import Floats, centred, fitted, rivals
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fuzzytagger.vision.siglip.features import Siglip

CUT_OFF = -4.65  # the logarithm of the least membership
# Some texts fit every photo a little better than others do. This share of that is taken off in a contest.
HANDICAP = 0.5
SAME_MEANING = 0.94  # the cosine above which a description, such as "a dog", says no more than a word in it
# How much nearer to some rival than to gibberish a description must lie, if the model knows each of its words
# whole, and if not. Vague words such as "happy" lie as near to gibberish as some nonsense does.
NEEDED_LEAD_OF_WORDS, NEEDED_LEAD = -0.02, 0.01
LONGEST_NAME = 3  # in words


class Description:
    def __init__(self, phrase: str, vocabulary: Vocabulary, features: Siglip) -> None:
        vector, words = features.embed([phrase])[0], re.findall(r"\w[\w'-]*", phrase.lower())
        needed = NEEDED_LEAD_OF_WORDS if words and all(map(features.knows, words)) else NEEDED_LEAD
        self.is_nonsense = bool((rivals() @ vector).max() - fitted().gibberish @ vector < needed)
        parts = text_vectors(texts, features) if (texts := _texts_within(words, vocabulary)) else ()
        self.texts = centred(np.stack([vector, *(part for part in parts if part @ vector < SAME_MEANING)]))

    def fits(self, cosines: Floats, rivalry: Floats) -> Floats:
        """(N,), above 0 for the photos that pass the cut-off.

        `cosines` (T, R, N) are those of `texts`, and `rivalry` (R, N) is from the photos' summaries. Any bus
        gives "red bus" enough membership, so the description must also fit better than each word in it.
        """
        log_memberships = SHARPNESS * cosines - rivalry
        pooled = np.log(np.exp(2 * log_memberships[:, 1:]).mean(axis=1) + np.float32(1e-30)) / 2
        handicaps = HANDICAP * SHARPNESS * self.texts @ fitted().typical_photo
        standings = (log_memberships[:, 0] + pooled) / 2 - handicaps[:, None]
        lead = standings[0] - standings[1:].max(axis=0, initial=-np.inf)
        return np.asarray(np.minimum(pooled[0] - CUT_OFF, lead))


def _texts_within(words: list[str], vocabulary: Vocabulary) -> list[str]:
    """The texts of the blobs that a part of a phrase names. "Teddy bear" is one part, and names no bear."""
    texts, found, start = {blob.name: blob.text for blob in vocabulary.blobs}, [], 0
    while start < len(words):
        for end in range(min(start + LONGEST_NAME, len(words)), start, -1):
            part = " ".join(words[start:end])
            if text := texts.get(vocabulary.name(part)) or texts.get(f"({part})"):
                found += [text] if end - start < len(words) else []
                break
        start = end
    return list(dict.fromkeys(found))

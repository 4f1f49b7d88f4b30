"""What day one saw in a photo, in words that a photographer can read."""

import numpy as np

from fuzzytagger.model.day_one import CUT, NEEDED, DayOne
from fuzzytagger.model.interface import Reason
from fuzzytagger.model.odds import logit
from fuzzytagger.vision.regions import Regions

# No other word is named below this confidence: a stray guess about a person could be an insult.
WORTH_NAMING = 0.6
POSSIBLE = 0.35  # below any setting's threshold
NOTABLE = 0.5  # log odds


def seen(day_one: DayOne, photo: Regions, word: str) -> list[Reason]:
    """For a stack of one photo: what spoke for a word, or what was seen instead."""
    if word not in day_one.vocabulary or not photo.vectors.any():
        return []
    vocabulary, column, support = day_one.vocabulary, day_one.words.index(word), day_one.blobs.support(photo)
    confidence = dict(zip(day_one.words, day_one.judge(support, photo)[0].tolist(), strict=True))
    counts, lead = day_one.counts_towards(word), float(logit(confidence[word]) - logit(POSSIBLE))

    def quoted(name: str) -> str:
        return f"“{vocabulary.label(name)}”"

    def strongest(memberships: np.ndarray) -> str | None:
        """A hidden blob's text is never shown: it may be a guess about a person."""
        for row in np.argsort(-memberships)[:5].tolist():
            blob = vocabulary.blobs[row]
            name = (blob.parent if blob.hidden else blob.name) or ""
            is_sayable = confidence.get(name, 0) >= WORTH_NAMING and name not in vocabulary.blocked
            if memberships[row] > CUT and (name == word or is_sayable):
                return name
        return None

    spots = day_one.blobs.of_spots(photo[0])
    likeliest = spots[(spots @ counts).argmax()]
    figures = (
        f"day one's confidence is {int(100 * confidence[word])}%; the word's membership is "
        f"{support.whole[0] @ counts:.3f} in the whole photo, and {likeliest @ counts:.3f} in its best spot"
    )
    source, rival = strongest(support.spots[0] * counts) or word, strongest(likeliest * ~counts)
    if lead < 0:
        is_rival = rival and rival not in vocabulary.implied(word) and likeliest @ counts > 10 * CUT
        text = f"the likeliest part looks more like {quoted(rival)}" if rival and is_rival else ""
        text = text or f"nothing in it looks much like {quoted(word)}"
    elif source == word or word in vocabulary.ancestors(source):
        kind = "" if source == word else f", probably {quoted(source)}"
        text = f"it looks {'somewhat ' if confidence[word] < NEEDED else ''}like {quoted(word)}{kind}"
    else:
        text = f"it seems to show {quoted(source)}, which goes with {quoted(word)}"
    reasons = [Reason("blob", text, lead, figures=figures)]
    if (
        written := float(day_one.evidence(support, photo)[-1, 0, column] * day_one.curves[-1, column])
    ) < -NOTABLE:
        text = "it shows a lot of writing, and a word that is only written does not count"
        reasons.append(
            Reason("writing", text, written, figures=f"that takes {-written:.1f} off the log odds")
        )
    return reasons

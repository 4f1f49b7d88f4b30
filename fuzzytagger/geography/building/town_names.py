"""Choosing a town's names among GeoNames' alternate ones, which have no mark of language or kind."""

import re
from difflib import SequenceMatcher

from fuzzytagger.geography.building.naming import Naming
from fuzzytagger.geography.building.sources import Town

# Where English is the local language, a name that is unlike the town's own is nearly always a nickname or a
# long-forgotten name: Las Vegas has "Old Town" and "Westside".
ENGLISH_SPEAKING = frozenset({"AU", "CA", "GB", "NZ", "US"})
MIN_SIMILARITY = 0.5

# Postcodes, web addresses, remarks and lists.
NOT_A_NAME = re.compile(r"[\d()\[\],/?]|\.[a-z]{2}")
# Elsewhere, these words give away an English nickname, such as "The City of Angels" for Bangkok.
NICKNAME = re.compile(r"^The |\b(City|Little|of|the)\b")
SAINT = re.compile(r"^(Saint|St\.?) ")


def name_town(town: Town, region: Naming | None) -> Naming:
    """A town that its region is named after, such as Vienna, takes its labels from the region's."""
    names = {name for name in map(str.strip, town.alternate_names) if name and _is_searchable(name, town)}
    names |= {SAINT.sub(form, town.name) for form in ("Saint ", "St ", "St. ")}
    naming = Naming(town.name, others=names)
    if region and town.name in region.all_names():
        naming.labels = {language: name for language, name in region.labels.items() if name in names}
    return naming


def _is_searchable(name: str, town: Town) -> bool:
    if NOT_A_NAME.search(name):
        return False
    if not name.isascii():
        return True
    # Capitals are airport codes, and lower case is a machine's transcription of another script.
    if name.isupper() or name[0].islower():
        return False
    if town.country in ENGLISH_SPEAKING or NICKNAME.search(name):
        return SequenceMatcher(None, name.lower(), town.name.lower()).ratio() >= MIN_SIMILARITY
    return True

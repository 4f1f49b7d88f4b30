"""From the keys of stored vectors to the photos that a search can give."""

import json
from collections.abc import Sequence

from fuzzytagger.index.cache import Cache
from fuzzytagger.index.schema import FINDABLE

BATCH = 1024  # keys that are worth one query


def findable_with(cache: Cache, keys: Sequence[str]) -> list[tuple[int, str]]:
    """The id and key of each such photo, in the order of the keys. Copies of a photo share a key."""
    query = f"""SELECT id, key FROM (SELECT value AS wanted FROM json_each(?))
        CROSS JOIN photos ON key = wanted WHERE {FINDABLE}"""
    return cache.sql.execute(query, (json.dumps(keys),)).fetchall()


def count_findable(cache: Cache) -> int:
    return int(cache.sql.execute(f"SELECT count(*) FROM photos WHERE {FINDABLE}").fetchone()[0])

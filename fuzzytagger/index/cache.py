"""The search cache: a disposable SQLite copy of the pages, which answers every read.

A search that prints only paths reads no entry, so what that takes is imported at first use.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fuzzytagger.index.database import Database
from fuzzytagger.index.schema import IN_LIST, UNWRITTEN, path_rows_ending_in
from fuzzytagger.keywords.spelling import fold

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry


class Cache(Database):
    def select(self, condition: str, *values: Any) -> Iterator[Entry]:
        from fuzzytagger.index.rows import to_entry

        query = f"SELECT id, document, places FROM photos JOIN documents USING (id) WHERE {condition}"
        return (to_entry(*row) for row in self.sql.execute(query, values))

    def to_show(self, ids: Sequence[int]) -> list[tuple[Entry, bool]]:
        """Entries without their replicas, which are far quicker to read, each with whether it is pending."""
        from fuzzytagger.index.rows import to_entry

        query = f"""SELECT photos.id, document, {UNWRITTEN} FROM json_each(?)
            CROSS JOIN photos ON photos.id = value CROSS JOIN documents ON documents.id = value"""
        rows = self.sql.execute(query, (json.dumps(ids),))
        return [(to_entry(id, document), bool(pending)) for id, document, pending in rows]

    def has_keyword(self, *spellings: str) -> bool:
        """Whether any photo has one of these keywords, in whatever letter case and accents."""
        query = f"SELECT 1 FROM keywords WHERE folded {IN_LIST}"
        is_word = self.sql.execute(query, (json.dumps(list(map(fold, spellings))),)).fetchone()
        return bool(is_word) or any(any(self.path_rows(spelling)) for spelling in spellings)

    def path_rows(self, word: str) -> Iterator[str]:
        """The `folded` of each suggested path that ends in a word, found without reading all its photos."""
        last, end = path_rows_ending_in(word.encode(errors="replace").decode())
        step = "SELECT min(folded) FROM keywords WHERE folded > ? AND folded < ?"
        while last := self.sql.execute(step, (last, end)).fetchone()[0]:
            yield last

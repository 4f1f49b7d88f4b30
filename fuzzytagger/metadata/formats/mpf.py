"""The Multi-Picture Format: a JPEG's list of the images after it, such as a gain map."""

import struct

from fuzzytagger.metadata.ifd import Tiff
from fuzzytagger.metadata.source import Damaged, Source, Unspliceable

_ENTRIES = 0xB002


class Index:
    def __init__(self, source: Source, span: range) -> None:
        tiff = Tiff(source.window(span))
        table = tiff.span(entry) if (entry := tiff.first.tags.get(_ENTRIES)) else None
        if not table or len(table) % 16:
            raise Damaged("its list of images is damaged")
        self._base = span.start
        self._layout = struct.Struct(f"{tiff.order}4sII4s")
        self._entries = list(self._layout.iter_unpack(tiff.source.take(table)))
        self.table = (span.start + table.start, span.start + table.stop)
        # The first image is the file's own, and has the offset 0.
        self.images = [
            range(span.start + offset, span.start + offset + size)
            for _, size, offset, _ in self._entries
            if offset
        ]

    def moved(self, changes: dict[tuple[int, int], bytes]) -> bytes:
        """The table after these changes to the first image. Offsets count from the index, which moves too."""
        steps = [(start, len(data) - (stop - start)) for (start, stop), data in changes.items()]
        total = sum(step for _, step in steps)
        behind = sum(step for start, step in steps if start > self._base)
        try:
            return b"".join(
                self._layout.pack(kind, size, offset + behind, rest)
                if offset
                else self._layout.pack(kind, size and size + total, 0, rest)
                for kind, size, offset, rest in self._entries
            )
        except struct.error as error:
            raise Unspliceable("its list of images is damaged") from error

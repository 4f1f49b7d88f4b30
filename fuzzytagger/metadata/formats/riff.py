"""RIFF, of whose chunks WebP and AVI are made."""

from collections.abc import Iterator

from fuzzytagger.metadata.source import Source, check_count


def chunks(source: Source, span: range) -> Iterator[tuple[bytes, range]]:
    """The type and body of each chunk that starts in a span. A body of odd length is padded."""
    position, count = span.start, 0
    while position + 8 <= span.stop:
        check_count(count := count + 1)
        kind, length = source.unpack("<4sI", position)
        body = source.span(position + 8, length)
        yield kind, body
        position = body.stop + length % 2

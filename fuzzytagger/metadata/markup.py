"""XML that remembers where each element lies, so that an edit leaves every other byte as it was."""

import codecs
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from fuzzytagger.metadata.source import Damaged, PastLimit, check_count

MAX_DEPTH = 100

_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s++([^\s=]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_UTF16 = {b"\xff\xfe": "utf-16-le", b"<\0": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\0<": "utf-16-be"}


@dataclass(slots=True, eq=False)
class Element:
    name: str  # the namespace, a space and the local name
    attributes: dict[str, str]
    start: int
    close: int = 0  # where its end tag starts
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def walk(self) -> Iterator["Element"]:
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.children)


class Document:
    """A parsed document. Edits gather until `edited` returns the new bytes."""

    def __init__(self, data: bytes) -> None:
        self._wide = _UTF16.get(data[:2])
        try:
            self._data = data.decode(self._wide).encode() if self._wide else data
        except UnicodeError as error:
            raise Damaged("its XMP is not valid UTF-16") from error
        self._encoding = "utf-8"
        self._edits: list[tuple[int, int, bytes]] = []
        self.root = self._parse()

    def prefix(self, element: Element) -> str:
        """The prefix of an element's name as it is written, with its colon."""
        prefix, colon, _ = self._start_tag(element)[1].rpartition(b":")
        return (prefix + colon).decode(self._encoding)

    def leading_text(self, element: Element) -> str:
        """The text before an element's first child, or all its text if it has none."""
        if not element.children:
            return element.text
        data = self._data[self._start_tag(element).end() : element.children[0].start]
        return html.unescape(data.decode(self._encoding))

    def remove(self, element: Element) -> None:
        """Take an element out with the white space before it, which is the reverse of `append`."""
        start = element.start
        while self._data[start - 1] in b" \t\r\n":
            start -= 1
        self._edits.append((start, self._stop(element), b""))

    def remove_attribute(self, element: Element, name: str) -> None:
        self._edits.append((*self._attribute(element, name).span(), b""))

    def set_attribute(self, element: Element, name: str, value: str) -> None:
        """Give another value to an attribute that the element has."""
        written = self._attribute(element, name)
        data = f'="{html.escape(value)}"'.encode(self._encoding, "xmlcharrefreplace")
        self._edits.append((written.end(1), written.end(), data))

    def append(self, parent: Element, markup: str) -> None:
        """Add children after the last one. One call for each parent."""
        data = markup.encode(self._encoding, "xmlcharrefreplace")
        tag = self._start_tag(parent)
        if tag[0].endswith(b"/>"):
            self._edits.append((tag.end() - 2, tag.end(), b">%b</%b>" % (data, tag[1])))
        else:
            position = self._stop(parent.children[-1]) if parent.children else tag.end()
            self._edits.append((position, position, data))

    def remove_children(self, parent: Element) -> None:
        """The reverse of `append` on an element that had no children."""
        if self._stop(parent.children[-1]) == parent.close:
            self._edits.append((self._start_tag(parent).end() - 1, self._stop(parent), b"/>"))
        else:
            for child in parent.children:
                self.remove(child)

    def edited(self) -> bytes:
        parts = []
        position = 0
        for start, stop, data in sorted(self._edits):
            parts += [self._data[position:start], data]
            position = stop
        self._edits.clear()
        result = b"".join([*parts, self._data[position:]])
        return result.decode().encode(self._wide) if self._wide else result

    def _attribute(self, element: Element, name: str) -> re.Match[bytes]:
        tag = self._start_tag(element)
        written = _ATTRIBUTE.finditer(self._data, tag.end(1), tag.end())
        plain = [match for match in written if match[1].partition(b":")[0] != b"xmlns"]
        return plain[list(element.attributes).index(name)]

    def _start_tag(self, element: Element) -> re.Match[bytes]:
        if (tag := _START_TAG.match(self._data, element.start)) is None:
            raise Damaged("its XMP is in an encoding that XMP does not allow")
        return tag

    def _stop(self, element: Element) -> int:
        tag = self._start_tag(element)
        return tag.end() if tag[0].endswith(b"/>") else self._data.index(b">", element.close) + 1

    def _parse(self) -> Element:
        skipped = len(self._data) - len(self._data.removeprefix(codecs.BOM_UTF8).lstrip())
        if self._data[skipped : skipped + 2] in _UTF16:  # expat would follow it, and offsets would be off
            raise Damaged("its XMP mixes encodings")
        parser = expat.ParserCreate("utf-8" if self._wide else None, " ")
        parser.buffer_text = True
        top = Element("", {}, 0)
        path = [top]
        texts: list[str] = []
        count = 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal count
            check_count(count := count + 1)
            if len(path) > MAX_DEPTH:
                raise PastLimit(f"its XMP is nested deeper than the limit of {MAX_DEPTH} levels")
            element = Element(name, attributes, skipped + parser.CurrentByteIndex)
            path[-1].children.append(element)
            path.append(element)
            texts.clear()

        def end(_: str) -> None:
            element = path.pop()
            element.close = skipped + parser.CurrentByteIndex
            if not element.children:
                element.text = "".join(texts)

        def declared(_version: str, encoding: str | None, _standalone: int) -> None:
            if encoding and not self._wide:
                self._encoding = encoding

        def refuse(*_: object) -> None:
            raise PastLimit("its XMP has a DOCTYPE, which XMP forbids; entities are never expanded")

        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = texts.append
        parser.XmlDeclHandler = declared
        parser.StartDoctypeDeclHandler = refuse
        try:
            parser.Parse(self._data[skipped:], True)
        except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: an unknown encoding
            # Cameras pad the packet with zeros or leftovers, which harm nothing after the last tag.
            if len(path) > 1 or not top.children:
                raise Damaged(f"its XMP is not valid XML ({error})") from error
        finally:
            # The handlers and the parser refer to each other, which would keep the tree until a collection.
            parser.StartElementHandler = parser.EndElementHandler = None
        return top.children[0]

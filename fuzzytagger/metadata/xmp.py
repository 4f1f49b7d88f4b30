"""An XMP packet: reading its properties, and setting some while the rest keep their very bytes."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from fuzzytagger.metadata.markup import Document, Element
from fuzzytagger.metadata.source import Damaged

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "fuzzytagger": "urn:fuzzytagger:record/",
    "GCamera": "http://ns.google.com/photos/1.0/camera/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "rdf": _RDF,
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
}
# Microsoft's namespace is written both with and without its last slash.
_PREFIXES = {uri.rstrip("/"): prefix for prefix, uri in _NAMESPACES.items()}
_ARRAYS = {f"{_RDF} {kind}" for kind in ("Bag", "Seq", "Alt")}
_PADDING = re.compile(rb"(?<!\s)\s++(?=<\?xpacket end)")

BLANK = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_RDF}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()

# A simple property, an array, or nothing.
Value = str | Sequence[str]


class Packet:
    """Properties go by their usual prefix, as in `dc:subject`, whichever the packet itself uses."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._document = Document(data)
        rdf = next((each for each in self._document.root.walk() if each.name == f"{_RDF} RDF"), None)
        if rdf is None:
            raise Damaged("its XMP holds no RDF")
        self._rdf = rdf
        # Each occurrence of a property: its description, and its element or the name of its attribute.
        self._properties: dict[str, list[tuple[Element, Element | str]]] = {}
        for description in rdf.children:
            for attribute in description.attributes:
                if " " in attribute and not attribute.startswith(_RDF):
                    self._properties.setdefault(_short(attribute), []).append((description, attribute))
            for child in description.children:
                self._properties.setdefault(_short(child.name), []).append((description, child))

    @property
    def empty(self) -> bool:
        return not self._properties

    @property
    def names(self) -> list[str]:
        return list(self._properties)

    def texts(self, name: str) -> list[str]:
        """The items of an array, or a simple value alone."""
        found = []
        for description, held in self._properties.get(name, ()):
            if isinstance(held, str):
                found.append(description.attributes[held].strip())
            else:
                array = _array(held)
                found += map(_text, array.children if array else [held])
        return [text for text in found if text]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def structures(self, name: str) -> list[dict[str, str]]:
        """The simple members of each structure, at any depth, that has the member `name`."""
        prefix, local = name.split(":")
        full = f"{_NAMESPACES[prefix]} {local}"
        if full not in self._names_at_any_depth:
            return []
        return [
            {_short(key): value.strip() for key, value in element.attributes.items()}
            | {_short(child.name): child.text.strip() for child in element.children}
            for element in self._rdf.walk()
            if full in element.attributes or any(child.name == full for child in element.children)
        ]

    def with_values(self, values: Mapping[str, Value]) -> bytes:
        """The packet with these properties set; an empty value removes one."""
        changed = {name: value for name, value in values.items() if _differs(self.texts(name), value)}
        if not changed:
            return self.data
        document = self._document
        # New properties join the first description: Android finds no motion photo in a packet with a second.
        first = next((child for child in self._rdf.children if child.name == f"{_RDF} Description"), None)
        if first is None:
            prefix = document.prefix(self._rdf)
            document.append(self._rdf, f'\n  <{prefix}Description {prefix}about=""/>')
            return Packet(document.edited()).with_values(values)
        removed: set[Element] = set()
        markup = ""
        for name, value in changed.items():
            occurrences = self._properties.get(name, [])
            if not self._set_items(occurrences, value):
                for description, held in occurrences:
                    if isinstance(held, str):
                        document.remove_attribute(description, held)
                    else:
                        removed.add(held)
                markup += _property(name, value, document.prefix(first)) if value else ""
        if markup:
            document.append(first, markup)
        elif first.children and removed.issuperset(first.children):
            document.remove_children(first)
            removed.difference_update(first.children)
        for element in removed:
            document.remove(element)
        return document.edited()

    @cached_property
    def _names_at_any_depth(self) -> set[str]:
        return {name for element in self._rdf.walk() for name in (element.name, *element.attributes)}

    def _set_items(self, occurrences: Sequence[tuple[Element, Element | str]], value: Value) -> bool:
        """Change an array item by item, if the property is one and its order allows it."""
        if len(occurrences) != 1 or isinstance(held := occurrences[0][1], str) or isinstance(value, str):
            return False
        if not value or (array := _array(held)) is None:
            return False
        wanted = set(value)
        kept = [text for item in array.children if (text := _text(item)) in wanted]
        if kept != list(value[: len(kept)]):
            return False
        for item in array.children:
            if (text := _text(item)) and text not in wanted:
                self._document.remove(item)
        if added := value[len(kept) :]:
            self._document.append(array, _items(added, self._document.prefix(array)))
        return True


def without_padding(data: bytes) -> bytes:
    return _PADDING.sub(b"\n", data)


def _short(name: str) -> str:
    uri, _, local = name.rpartition(" ")
    return f"{_PREFIXES.get(uri.rstrip('/'), uri)}:{local}"


def _array(element: Element) -> Element | None:
    return next((child for child in element.children if child.name in _ARRAYS), None)


def _text(element: Element) -> str:
    """A value, which stands in `rdf:value` when it has qualifiers."""
    if not element.children and not element.attributes:
        return element.text.strip()
    for each in element.walk():
        if each.name == f"{_RDF} value":
            return each.text.strip()
        if f"{_RDF} value" in each.attributes:
            return each.attributes[f"{_RDF} value"].strip()
    return element.text.strip()


def _differs(texts: list[str], value: Value) -> bool:
    return texts != ([value] if value and isinstance(value, str) else list(value))


def _items(texts: Sequence[str], rdf: str) -> str:
    return "".join(f"\n     <{rdf}li>{html.escape(text, quote=False)}</{rdf}li>" for text in texts)


def _property(name: str, value: Value, rdf: str) -> str:
    prefix = name.partition(":")[0]
    if isinstance(value, str):
        body = html.escape(value, quote=False)
    else:
        body = f"\n    <{rdf}Bag>{_items(value, rdf)}\n    </{rdf}Bag>\n   "
    return f'\n   <{name} xmlns:{prefix}="{_NAMESPACES[prefix]}">{body}</{name}>'

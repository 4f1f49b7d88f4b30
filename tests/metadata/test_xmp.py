"""The forms that XMP takes in real sidecars."""

from xml.etree import ElementTree

import pytest

from tests.metadata.files import bag, packet, saved, tag, undo, words

SUBJECT = bag("dc:subject", "Zürich")
PLAIN = packet(SUBJECT).decode()
HISTORY = (
    "<darktable:history><rdf:Seq>\n<rdf:li  darktable:op = 'a>b'/><!-- kept --></rdf:Seq></darktable:history>"
)

KEPT_TO_THE_BYTE = {
    "history": packet(HISTORY, SUBJECT, bag("lr:hierarchicalSubject", "darktable|format|jpg", "Zürich")),
    "sequence": PLAIN.replace("Bag", "Seq").encode(),
    "old prefixes": PLAIN.replace("rdf:", "r:")
    .replace(":rdf", ":r")
    .replace("dc:", "d:")
    .replace(":dc", ":d")
    .encode(),
    "BOM and CRLF": PLAIN.replace("><", ">\r\n<").encode("utf-8-sig"),
    "UTF-16": ("<?xml version='1.0' encoding='UTF-16'?>" + PLAIN).encode("utf-16"),
    "Latin-1": ("<?xml version='1.0' encoding='ISO-8859-1'?>" + PLAIN).encode("latin-1"),
    "CDATA": packet(bag("dc:subject", "<![CDATA[Zürich]]>")),
    "qualified": packet(bag("dc:subject", "<rdf:Description rdf:value='Zürich' dc:source='map'/>")),
    "no wrapper": PLAIN[PLAIN.index("<rdf:RDF") : PLAIN.index("</x:")].encode(),
    "second description": PLAIN.replace("<rdf:Desc", "<rdf:Description rdf:about=''/><rdf:Desc").encode(),
}
RESHAPED = {
    "attribute": packet(attributes="exif:Flash='>' dc:subject='Zürich'"),
    "bare text": packet("<dc:subject>Zürich</dc:subject>"),
    "twice": packet(SUBJECT, "<dc:subject><rdf:Bag/></dc:subject>"),
}


@pytest.mark.parametrize("form", KEPT_TO_THE_BYTE | RESHAPED)
def test_a_sidecar_takes_keywords_and_keeps_the_rest(tmp_path, form):
    original = (KEPT_TO_THE_BYTE | RESHAPED)[form]
    sidecar, path = saved(tmp_path, "photo.xmp", original), saved(tmp_path, "photo.dng")
    assert words(tag(path, "東京")) == ["Zürich", "東京"]
    assert "東京" in ElementTree.fromstring(sidecar.read_bytes()).itertext()
    assert words(undo(path)) == ["Zürich"]
    assert (sidecar.read_bytes() == original) == (form in KEPT_TO_THE_BYTE)


def test_bookkeeping_tags_and_edit_history_stay(tmp_path):
    sidecar = saved(tmp_path, "photo.dng.xmp", KEPT_TO_THE_BYTE["history"])
    after = tag(saved(tmp_path, "photo.dng"), "dog")
    assert words(after, "lr:hierarchicalSubject") == ["darktable|format|jpg", "Zürich", "Auto tags|dog"]
    assert HISTORY.encode() in sidecar.read_bytes()


@pytest.mark.parametrize(
    "original",
    [b"\n\n" + packet() + b"\0\0leftovers", b"<RDF xmlns='http://www.w3.org/1999/02/22-rdf-syntax-ns#'/>"],
    ids=["padded", "no description"],
)
def test_a_packet_without_properties_takes_keywords(tmp_path, original):
    saved(tmp_path, "photo.xmp", original)
    assert words(tag(saved(tmp_path, "photo.dng"), "dog"), place="photo.xmp") == ["dog"]

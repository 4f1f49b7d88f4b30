"""A word that the owner erased leaves the old values that a splice keeps for an undo."""

import html
import io
import struct
from dataclasses import replace

import piexif
import pytest
from PIL import Image

from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata import ifd
from fuzzytagger.metadata.formats.detect import parse
from fuzzytagger.metadata.source import Source
from tests.metadata.files import bag, exif, iptc, jpeg, packet, picture, png, resources, saved, tiff
from tests.support import exiftool, keywords_in

NAME = "Zoë Müller"
XP_SUBJECT = piexif.ImageIFD.XPSubject


def xp(*words):
    return (";".join(words) + "\0").encode("utf-16-le")


def subjects(*words):
    return packet(bag("dc:subject", *words))


def records(*words):
    return iptc(*(word.encode("cp1252") for word in words))


def full_tiff(*words, **options):
    tags = {ifd.XMP: subjects(*words), ifd.IPTC: records(*words), ifd.RESOURCES: resources(records(*words))}
    return tiff({**tags, ifd.XP_KEYWORDS: xp(*words)}, **options)


BLOCK = exif(f"Bern;{NAME}")
FILES = {
    "a.jpg": jpeg(exif=BLOCK),
    "a.png": png(exif=BLOCK),
    "a.webp": picture("WEBP", exif=BLOCK),
    "a.tif": full_tiff("Bern", NAME),
    "big.tif": full_tiff("Bern", NAME, big_tiff=True),
    "motorola.tif": full_tiff("Bern", NAME, mode="I;16B"),
}
EACH_FORMAT = pytest.mark.parametrize("name", FILES)


def spliced(data, erased=(), **blocks):
    container = parse(Source.of(data))
    wanted = replace(container.blocks, erased=frozenset(map(identity, erased)), **blocks)
    return b"".join(container.source.stream(container.splice(wanted)))


def with_words(data, *words, erased=()):
    """The file with these words in each block that it has."""
    old = parse(Source.of(data)).blocks
    return spliced(
        data, erased, xp=xp(*words), xmp=old.xmp and subjects(*words), iptc=old.iptc and records(*words)
    )


def spells(data, word=NAME):
    return any(word.encode(encoding) in data for encoding in ("utf-8", "cp1252", "utf-16-le", "utf-16-be"))


def holds_superseded(data, word=NAME):
    return parse(Source.of(data)).holds_superseded(frozenset({identity(word)}))


def pixels(data):
    return Image.open(io.BytesIO(data)).tobytes()


def assert_keywords(path, *words):
    if path.name != "big.tif":  # exiftool garbles XPKeywords in a BigTIFF, whoever wrote them
        assert keywords_in(path, "XPKeywords") == [";".join(words)]
    if path.suffix == ".tif":
        assert keywords_in(path) == keywords_in(path, "IPTC:Keywords") == list(words)


def other_tags(path):
    """What exiftool says of a file besides its keywords, its warnings included."""
    skipped = (
        "System:all",
        "XPKeywords",
        "Subject",
        "Keywords",
        "*IPTCDigest",
        "ApplicationNotes",
        "IPTC-NAA",
        "PhotoshopSettings",
    )
    return sorted(exiftool("-a", "-G1", *(f"--{tag}" for tag in skipped), path).splitlines())


@EACH_FORMAT
def test_an_erased_word_leaves_the_bytes_and_all_else_stays(tmp_path, name):
    path = saved(tmp_path, name, FILES[name])
    before = other_tags(path)
    path.write_bytes(data := with_words(FILES[name], "Bern", "dog", erased=[NAME.upper()]))
    assert not spells(data)
    assert_keywords(path, "Bern", "dog")
    assert other_tags(path) == before
    assert pixels(data) == pixels(FILES[name])


@EACH_FORMAT
def test_no_byte_moves_and_those_that_change_become_zero(name):
    kept, erased = (with_words(FILES[name], "Bern", erased=words) for words in ([], [NAME]))
    assert spells(kept)
    changed = [new for old, new in zip(kept, erased, strict=True) if old != new]
    assert not any(changed[:-4] if name == "a.png" else changed)  # a PNG's chunk ends in a checksum


@EACH_FORMAT
def test_a_value_that_was_superseded_earlier_is_blanked_though_no_block_changes(name):
    earlier = with_words(FILES[name], "Bern")
    data = spliced(earlier, [NAME])
    assert data == with_words(FILES[name], "Bern", erased=[NAME])
    assert [holds_superseded(each) for each in (FILES[name], earlier, data)] == [False, True, False]


@EACH_FORMAT
def test_later_writes_do_not_grow_the_file(name):
    data = first = with_words(FILES[name], "Bern", "dog", erased=[NAME])
    for word, erased in ("cat", []), ("elephant", [NAME]), ("dog", []):
        data = with_words(data, "Bern", word, erased=erased)
    assert data == first


@EACH_FORMAT
def test_an_undo_after_an_erasure_gives_a_sound_file(tmp_path, name):
    path = saved(tmp_path, name, FILES[name])
    before = other_tags(path)
    path.write_bytes(data := with_words(with_words(FILES[name], "Bern", "dog", erased=[NAME]), "Bern"))
    assert_keywords(path, "Bern")
    assert other_tags(path) == before
    assert (spells(data), parse(Source.of(data)).refusal, pixels(data)) == (False, "", pixels(FILES[name]))


@EACH_FORMAT
@pytest.mark.parametrize("erased", [[], ["dog"], ["Zoë"]])
def test_an_undo_restores_every_byte_if_the_original_held_no_erased_word(name, erased):
    data = with_words(with_words(FILES[name], "Bern", NAME, "dog"), "Bern", NAME, "cat", erased=erased)
    assert with_words(data, "Bern", NAME, erased=erased) == FILES[name]


def test_a_word_in_a_caption_or_in_a_path_that_stays_is_no_reason_to_blank():
    owners = bag("dc:description", "dog"), bag("lr:hierarchicalSubject", "dog|Rex")
    original = tiff({ifd.XMP: packet(*owners)})
    data = spliced(original, ["dog"], xmp=packet(*owners, bag("dc:subject", "cat")))
    assert spliced(data, ["dog"], xmp=packet(*owners)) == original


CATEGORIES = f'<Categories><Category Assigned="1">{NAME}</Category></Categories>'


@pytest.mark.parametrize(
    ("word", "field"),
    [
        (NAME, bag("lr:hierarchicalSubject", f"People|{NAME}|Birthday")),
        (NAME, bag("digiKam:TagsList", f"People/{NAME}")),
        ("AC/DC", bag("digiKam:TagsList", "AC/DC")),
        (NAME, f"<acdsee:categories>{html.escape(CATEGORIES)}</acdsee:categories>"),
        (NAME, f"<f:Taught xmlns:f='urn:fuzzytagger:record/'>{NAME}</f:Taught>"),
    ],
)
def test_the_word_is_found_wherever_xmp_keeps_keywords(word, field):
    assert not spells(spliced(tiff({ifd.XMP: packet(field)}), [word], xmp=subjects("dog")), word)


def test_only_the_values_that_spell_the_word_are_blanked():
    original = tiff({ifd.XMP: subjects("Bern"), ifd.XP_KEYWORDS: xp(NAME)})
    data = spliced(original, [NAME], xmp=subjects("dog"), xp=None)
    assert (spells(data), subjects("Bern") in data) == (False, True)


def test_a_value_so_short_that_it_lies_in_its_entry_is_blanked():
    original = tiff({ifd.XP_KEYWORDS: xp("Zoë")}, big_tiff=True)
    data = with_words(original, "dog", erased=["Zoë"])
    assert (spells(original, "Zoë"), spells(data, "Zoë")) == (True, False)
    assert with_words(with_words(data, "elephant"), "dog") == data


@pytest.mark.parametrize(("shared", "subject"), [(xp(NAME, "Bern"), f"{NAME};Bern"), (xp("Bern"), "Bern")])
def test_bytes_that_another_tag_shares_are_left(tmp_path, shared, subject):
    original = tiff({ifd.XP_KEYWORDS: xp(NAME, "Bern"), XP_SUBJECT: xp("placeholder")})
    entry = original.index(struct.pack("<HH", XP_SUBJECT, 1)) + 4
    original = (
        original[:entry] + struct.pack("<II", len(shared), original.index(shared)) + original[entry + 8 :]
    )
    data = with_words(original, "dog", erased=[NAME])
    assert keywords_in(saved(tmp_path, "a.tif", data), "XPSubject") == [subject]
    assert (spells(data), holds_superseded(data)) == (NAME in subject, False)


def with_trailing_bytes(structure):
    return structure + b"another program's"


def with_another_directory(structure):
    """As libtiff saves a change: a copy of the first directory is appended, and the header points to it."""
    old = ifd.Tiff(Source.of(structure))
    table = old.source.take(old.table_span(old.start, old.first))
    return structure[:4] + struct.pack(f"{old.order}I", len(structure)) + structure[8:] + table


@pytest.mark.parametrize("orphan", [with_trailing_bytes, with_another_directory])
@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_appendices_that_another_program_orphaned_are_blanked_too(tmp_path, name, orphan):
    data = FILES[name]
    for word in "dog", "cat":
        data = with_words(data, "Bern", NAME, word)
        if name == "a.tif":
            data = orphan(data)
        else:
            data = jpeg(exif=b"Exif\0\0" + orphan(Image.open(io.BytesIO(data)).info["exif"][6:]))
    assert data.count(NAME.encode("utf-16-le")) == 3
    data = with_words(data, "Bern", "cat", erased=[NAME])
    assert not spells(data)
    assert_keywords(saved(tmp_path, name, data), "Bern", "cat")
    assert with_words(with_words(data, "elephant"), "Bern", "cat") == data


def test_the_exif_in_imagemagicks_compressed_profile_is_blanked():
    data = with_words(png(profiles=[("exif", BLOCK)]), "Bern", erased=[NAME])
    block = bytes.fromhex(Image.open(io.BytesIO(data)).info["Raw profile type exif"].split(None, 2)[2])
    assert (spells(block, "Bern"), spells(block)) == (True, False)

"""What is particular to JPEG XL, GIF, PSD, BigTIFF and the raw profiles of PNG."""

import struct

import imagecodecs
import pytest

from fuzzytagger.errors import PhotoError
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.source import MAX_METADATA
from tests.metadata import files
from tests.metadata.files import SAMPLES, TAKEN, bag, box, jpeg_xl, packet, psd, saved, tag, undo, words
from tests.support import exiftool, keywords_in, outside_data


def compressed(kind, data):
    return box(b"brob", kind, imagecodecs.brotli_encode(data, level=1))


def test_the_compressed_metadata_of_a_jpeg_xl_is_read(tmp_path):
    boxes = (
        compressed(b"Exif", bytes(4) + files.exif()[6:]),
        compressed(b"xml ", packet(bag("dc:subject", "Rex"))),
    )
    photo = read(saved(tmp_path, "a.jxl", jpeg_xl(*boxes)))
    assert (photo.taken, words(photo), photo.orientation) == (TAKEN, ["Rex"], 1)


def test_compressed_metadata_that_is_damaged_or_endless_is_passed_over(tmp_path):
    endless = packet(bag("dc:subject", "Rex")) + b" " * MAX_METADATA
    data = jpeg_xl(box(b"brob", b"Exif", b"no Brotli"), compressed(b"xml ", endless))
    assert read(saved(tmp_path, "a.jxl", data)).fields == ()


def test_a_keyword_that_exiftool_adds_is_read_and_leaves_the_fingerprint(tmp_path):
    samples = {name: SAMPLES[name] for name in ("photo.gif", "photo.psd", "photo.jxl")}
    samples |= {"bare.gif": files.picture("GIF"), "bare.jxl": b"\xff\x0a" + bytes(range(99))}
    before = [read(saved(tmp_path, name, data)) for name, data in samples.items()]
    exiftool("-m", "-overwrite_original", "-XMP-dc:Subject+=Rex", tmp_path)
    for old in before:
        new = read(old.path)
        assert (new.fingerprint, words(new)) == (old.fingerprint, [*words(old), "Rex"]), old.path.name


def test_a_gif_may_lack_its_last_byte_but_no_part_of_a_frame(tmp_path):
    data = files.picture("GIF")
    assert (
        read(saved(tmp_path, "a.gif", data[:-1])).fingerprint
        == read(saved(tmp_path, "b.gif", data)).fingerprint
    )
    for length in range(len(data) - 2, 6, -13):
        with pytest.raises(PhotoError, match="ends early"):
            read(saved(tmp_path, "a.gif", data[:length]))


def test_a_psd_has_exif_and_iptc(tmp_path):
    resources = files.resources(files.iptc(b"Rex"), more={0x422: files.exif()[6:]})
    photo = read(saved(tmp_path, "a.psd", psd(resources, packed=False)))
    assert (photo.taken, photo.facts.camera, photo.facts.place_fields) == (TAKEN, "Acme", ("Bern",))
    assert [field.keywords for field in photo.fields] == [(("Rex",),)]


def test_two_psds_that_differ_only_in_their_layers_have_different_fingerprints(tmp_path):
    one, other = (read(saved(tmp_path, "a.psd", psd(b"", layers))) for layers in (b"one ", b"two "))
    assert one.fingerprint != other.fingerprint


def test_a_big_endian_bigtiff_takes_keywords_and_gets_back_its_bytes(tmp_path):
    tags = {256: 4, 257: 4, 258: 8, 262: 1, 273: 16, 278: 4, 279: 16}
    entries = b"".join(struct.pack(">HHQH6x", number, 3, 1, value) for number, value in tags.items())
    data = (
        b"MM\0+\0\x08\0\0" + (32).to_bytes(8) + bytes(range(16)) + len(tags).to_bytes(8) + entries + bytes(8)
    )
    path = saved(tmp_path, "a.tif", data)
    assert words(tag(path, "dog"), place="file") == keywords_in(path) == ["dog"]
    assert undo(path).path.read_bytes() == data


def test_iptc_that_exiftool_wrote_into_a_png_is_read_and_kept_in_step(tmp_path):
    path = saved(tmp_path, "bare.png")
    exiftool("-overwrite_original", "-IPTC:Keywords=Lisbon", path)
    original = path.read_bytes()
    assert tag(path, "dog").places == ("file",)
    assert keywords_in(path, "IPTC:Keywords") == keywords_in(path) == ["Lisbon", "dog"]
    assert undo(path).path.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "field"), [("Issue 280 (dotnet).png", "IPTC:Keywords"), ("xmp480qt.mov", "XMP:Subject")]
)
def test_real_files_have_the_keywords_that_exiftool_reports(name, field):
    path = outside_data("other-files") / name
    assert [keyword[-1] for each in read(path).fields for keyword in each.keywords] == keywords_in(
        path, field
    )

import io
import os
import struct
import zlib

import pytest
from PIL import Image

from fuzzytagger.errors import PhotoError
from fuzzytagger.metadata.formats import detect
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.source import MAX_METADATA, Source
from tests.metadata import files
from tests.metadata.files import SAMPLES, bag, jpeg, packet, saved, tag, words

WITH_EXIF = "camera.jpg edited.png magick.png edited.webp photo.avif photo.cr3 photo.raf photo.mrw photo.crw"
WITH_XMP = (
    "edited.jpg extended.jpg edited.png magick.png edited.webp edited.tif photo.avif photo.cr3 photo.raf"
    " photo.jxl photo.gif photo.psd"
)


@pytest.mark.parametrize("name", WITH_EXIF.split())
def test_date_and_orientation_are_read(tmp_path, name):
    photo = read(saved(tmp_path, name))
    assert (photo.taken, photo.orientation) == (files.TAKEN, 6)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_avif_is_oriented_by_its_own_boxes(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation  # which the encoder turns into irot and imir
    data = files.picture("AVIF", exif=exif, speed=10, max_threads=1)
    assert read(saved(tmp_path, "a.avif", data)).orientation == orientation


@pytest.mark.parametrize("name", WITH_XMP.split())
def test_embedded_keywords_are_read(tmp_path, name):
    assert words(read(saved(tmp_path, name))) == ["Holiday"]


def test_keywords_in_extended_xmp_are_read_and_never_shadowed(tmp_path):
    data = files.extended("", packet(bag("dc:subject", "Holiday")))
    photo = tag(saved(tmp_path, "a.jpg", data), "dog")
    assert words(photo, place="file") == ["Holiday"]
    assert words(photo, place="photo.ext.xmp") == ["Holiday", "dog"]


def test_a_date_corrected_in_a_sidecar_wins_and_a_null_date_does_not(tmp_path):
    path = saved(tmp_path, "camera.jpg")
    for written, expected in ("1999-12-31T23:59+01:00", "1999-12-31T23:59:00"), ("0001:01:01", files.TAKEN):
        saved(tmp_path, "camera.xmp", packet(attributes=f"exif:DateTimeOriginal='{written}'"))
        assert read(path).taken == expected


def test_names_on_faces_are_people_and_names_on_pets_are_not(tmp_path):
    regions = """
        <r:Regions xmlns:r='http://www.metadataworkinggroup.com/schemas/regions/' rdf:parseType='Resource'>
         <r:RegionList><rdf:Bag>
          <rdf:li><rdf:Description r:Name='Anna' r:Type='Face'/></rdf:li>
          <rdf:li rdf:parseType='Resource'><r:Name>Rex</r:Name><r:Type>Pet</r:Type></rdf:li>
         </rdf:Bag></r:RegionList>
        </r:Regions>
        <e:PersonInImage xmlns:e='http://iptc.org/std/Iptc4xmpExt/2008-02-29/'>Ben</e:PersonInImage>
        <m:Face xmlns:m='http://ns.microsoft.com/photo/1.2/t/Region#' m:PersonDisplayName='Cleo'/>"""
    assert read(saved(tmp_path, "a.jpg", jpeg(xmp=packet(regions)))).people == {"Anna", "Ben", "Cleo"}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP"])
def test_other_pixels_have_another_fingerprint(tmp_path, format):
    one, other = (read(saved(tmp_path, "a.jpg", files.picture(format, shade))) for shade in (0, 1))
    assert one.fingerprint != other.fingerprint
    assert len(one.fingerprint) == 32


def test_a_huge_tiff_is_only_sampled(tmp_path):
    class Counting(io.FileIO):
        total = 0

        def read(self, size):
            self.total += size
            return super().read(size)

    size = 2 << 30
    strip = struct.pack("<HHII", 279, 4, 1, 24 * 16 * 3)
    path = saved(tmp_path, "a.tif", SAMPLES["bare.tif"].replace(strip, struct.pack("<HHII", 279, 4, 1, size)))
    os.truncate(path, size + 1000)
    with Counting(path) as file:
        source = Source(file, size + 1000)
        assert source.digest(detect.parse(source).image) == read(path).fingerprint
        assert file.total < 10 << 20


def test_samples_do_not_depend_on_how_the_image_is_cut_into_strips():
    source = Source.of(os.urandom(17 << 20))
    strips = [range(start, min(start + 7001, source.size)) for start in range(0, source.size, 7001)]
    assert source.digest(strips) == source.digest([range(source.size)]) != source.digest(strips[::-1])


def test_a_misnamed_file_is_handled_by_its_content(tmp_path):
    path = saved(tmp_path, "a.jpg", SAMPLES["bare.png"])
    assert words(tag(path, "dog"), place="file") == ["dog"]
    with Image.open(path) as image:
        assert image.format == "PNG"
        assert b"dog" in image.info["xmp"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a photo"),
        (b"BMW 320i, sold in the spring of 2019", "not a photo"),
        (files.VIDEO, "ends early"),
        (SAMPLES["camera.jpg"][:-20] + bytes(20), "ends early"),
        (jpeg(files.segment(0xE1, b"a thumbnail ends with \xff\xd9"))[:-2], "ends early"),
        (SAMPLES["stereo.mpo"][:-20], "ends early"),
    ],
    ids=["empty", "text", "like a BMP", "video", "preallocated", "thumbnail", "second image"],
)
def test_what_is_no_whole_photo_gets_one_clear_line(tmp_path, data, cause):
    with pytest.raises(PhotoError, match=rf"a\.jpg: .*{cause}"):
        read(saved(tmp_path, "a.jpg", data))


@pytest.mark.parametrize(
    "name",
    [
        "edited.jpg",
        "progressive.jpg",
        "edited.png",
        "edited.webp",
        "edited.tif",
        "photo.avif",
        "photo.raf",
        "photo.jxl",
        "photo.bmp",
        "photo.psd",
    ],
)
def test_a_copy_in_progress_is_refused_wherever_it_has_got_to(tmp_path, name):
    for length in range(len(SAMPLES[name]) - 1, 0, -13):
        with pytest.raises(PhotoError):
            read(saved(tmp_path, name, SAMPLES[name][:length]))


def test_the_end_of_a_jpeg_is_found_across_a_chunk_boundary():
    head = SAMPLES["bare.jpg"][:-2]
    scan = detect.parse(Source.of(head + b"\xff\xd9")).image[-1].start
    for length in range((256 << 10) - 3, (256 << 10) + 3):
        data = head.ljust(scan + length, b"\1") + b"\xff\xd9" + bytes(9) + b"\xff\xd9"
        assert detect.parse(Source.of(data)).image[-1].stop == scan + length + 2


def test_a_missing_file_is_told_from_a_broken_one_and_a_pipe_is_not_opened(tmp_path):
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "a.jpg")
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(PhotoError, match="not a regular file"):
        read(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        (b"", "not valid XML"),
        (packet(bag("dc:subject", "Holiday"))[:-30], "not valid XML"),
        (
            b"<!DOCTYPE x [<!ENTITY e 'ha'>]>" + packet(bag("dc:subject", "&e;")),
            "entities are never expanded",
        ),
        (b"<!DOCTYPE x SYSTEM 'other.dtd'>" + packet(), "DOCTYPE"),
        (packet("<dc:a>" * 200 + "</dc:a>" * 200), "limit of 100 levels"),
        (packet(bag("dc:subject", *range(5001))), "more keywords than the limit of 5,000"),
    ],
    ids=["empty", "cut off", "entity", "outside DTD", "deep", "many keywords"],
)
def test_a_sidecar_that_cannot_be_read_is_named(tmp_path, sidecar, cause):
    saved(tmp_path, "bare.jpg.xmp", sidecar)
    with pytest.raises(PhotoError, match=rf"sidecar bare\.jpg\.xmp .*{cause}"):
        read(saved(tmp_path, "bare.jpg"))


def test_metadata_past_the_limit_is_refused_unread(tmp_path):
    os.truncate(saved(tmp_path, "bare.xmp", b"<"), 8 << 30)
    with pytest.raises(PhotoError, match="limit of 64 MB"):
        read(saved(tmp_path, "bare.jpg"))


def test_compressed_metadata_counts_at_its_full_size(tmp_path):
    chunk = files.png_chunk(
        b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(bytes(MAX_METADATA + 1), 1)
    )
    with pytest.raises(PhotoError, match="limit of 64 MB"):
        read(saved(tmp_path, "a.png", SAMPLES["bare.png"][:33] + chunk + SAMPLES["bare.png"][33:]))


def test_a_record_from_a_newer_version_is_refused(tmp_path):
    path = tag(saved(tmp_path, "bare.jpg"), "dog").path
    path.write_bytes(
        path.read_bytes().replace(b">2</fuzzytagger:RecordVersion", b">3</fuzzytagger:RecordVersion")
    )
    with pytest.raises(PhotoError, match="newer fuzzytagger"):
        read(path)


def test_darktables_sidecar_is_told_from_its_export(tmp_path):
    edits = packet(attributes="darktable:xmp_version='5'")
    path = saved(tmp_path, "a.jpg", jpeg(xmp=edits))
    assert not read(path).darktable
    saved(tmp_path, "a.jpg.xmp", edits)
    assert read(path).darktable

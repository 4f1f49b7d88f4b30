import io
import json
import os
import struct
import subprocess
import sys
import time

import av
import pytest

from fuzzytagger.errors import PhotoError
from fuzzytagger.metadata.formats import detect
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.source import Damaged, Source
from tests.metadata import files
from tests.metadata.files import TAKEN, bag, box, contents, packet, saved, tag, undo, words
from tests.metadata.videos import BERN, TAGS, UTC_TIME, VIDEOS, avi, chunk, video, with_user_data
from tests.support import exiftool, keywords_in, outside_data

MUXERS = ["mp4", "avi", "matroska", "mpegts"]
EXIF_TIME = b"2023:06:14 09:30:00\0"


@pytest.fixture(autouse=True)
def computer_in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def read_bytes(tmp_path):
    return lambda data: read(saved(tmp_path, "a.mp4", data))


@pytest.fixture
def streamable(tmp_path):
    """An MP4 whose `moov` comes before its data. The muxer needs a real file for that."""
    path = tmp_path / "streamable.mp4"
    with (
        av.open(io.BytesIO(VIDEOS["plain.mp4"])) as plain,
        av.open(path, "w", container_options={"movflags": "faststart"}) as output,
    ):
        stream = output.add_stream_from_template(plain.streams[0])
        for each in (each for each in plain.demux() if each.size):
            each.stream = stream
            output.mux(each)
    return path.read_bytes()


def reported(folder):
    """The date and position that exiftool gives each file, with times in UTC moved to the computer's zone."""
    dates = ["CreationDate", "DateTimeOriginal", "CreateDate", "DateCreated"]
    wanted = [f"-{name}" for name in (*dates, "GPSPosition#", "LocationInformation")]
    listing = exiftool("-json", "-q", "-api", "QuickTimeUTC", "-d", "%Y-%m-%dT%H:%M:%S%z", *wanted, folder)
    found = {}
    for tags in json.loads(listing):
        date = next((tags[name] for name in dates if name in tags), None)
        position = tuple(map(float, tags["GPSPosition"].split())) if "GPSPosition" in tags else None
        found[os.path.basename(tags["SourceFile"])] = date, position
    return found


@pytest.mark.parametrize("name", VIDEOS)
def test_a_video_has_its_local_date_and_its_position(tmp_path, name):
    found = read(saved(tmp_path, name, VIDEOS[name]))
    assert found.taken == TAKEN
    assert found.facts.position == (None if name == "compact.avi" else pytest.approx(BERN, abs=1e-4))


def test_exiftool_reads_the_same_from_what_cameras_write(tmp_path):
    paths = [saved(tmp_path, name, VIDEOS[name]) for name in ("iphone.mov", "compact.avi", "camcorder.mts")]
    for path, (date, position) in ((path, reported(path)[path.name]) for path in paths):
        assert date[:19] == TAKEN
        assert read(path).facts.position == (position and pytest.approx(position))
    assert [read(path).facts.camera for path in paths] == ["Apple iPhone 11", "", "Sony DSC-HX9V"]


def test_real_files_have_the_date_and_position_that_exiftool_reports():
    folder = outside_data("other-files")
    expected = reported(folder)
    # These two state UTC. One was recorded in London in winter, and the other does not say where.
    local_times = {"with-gps.mp4": "2017-02-22T08:20:28", "video_mkv.mkv": "2019-01-24T03:01:24"}
    local_times["100_0306.AVI"] = expected["100_0306.AVI"][0].replace(":", "-") + "T00:00:00"  # only a day
    assert len(expected) >= 18
    for name, (date, position) in expected.items():
        found = read(folder / name)
        assert found.taken == local_times.get(name, date and date[:19]), name
        assert found.facts.position == (position and pytest.approx(position)), name


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"creation_time": UTC_TIME}, "2023-06-14T03:30:00"),
        ({"creation_time": UTC_TIME, "location": "+00.0000+000.0000/"}, "2023-06-14T03:30:00"),
        ({"creation_time": UTC_TIME, "location": "+99.0000+999.0000/"}, "2023-06-14T03:30:00"),
        ({"creation_time": UTC_TIME, "com.samsung.android.utc_offset": "+0900"}, "2023-06-14T16:30:00"),
        ({"creation_time": UTC_TIME, "date": "2023"}, "2023-06-14T03:30:00"),
        ({}, None),
    ],
)
def test_without_a_position_a_time_in_utc_takes_the_phones_zone_or_the_computers(read_bytes, tags, expected):
    assert read_bytes(video("mp4", tags=tags, movflags="use_metadata_tags")).taken == expected


@pytest.mark.parametrize(
    ("note", "expected", "camera"),
    [
        (box(b"CNTH", box(b"CNDA", files.jpeg(exif=files.exif(model="R6")))), TAKEN, "Acme R6"),
        (box(b"NCDT", box(b"NCTG", struct.pack(">IHH", 0x12, 2, 20), EXIF_TIME)), TAKEN, ""),
        (box(b"TAGS", b"PENTAX DIGITAL CAMERA\0"), "2023-06-14T07:30:00", ""),
        (box(b"FIRM", b"HD7.01.01.90.00"), "2023-06-14T07:30:00", ""),
    ],
    ids=["Canon", "Nikon", "Pentax", "GoPro"],
)
def test_a_cameras_local_time_is_not_moved(read_bytes, note, expected, camera):
    found = read_bytes(with_user_data(note))
    assert (found.taken, found.facts.camera) == (expected, camera)


@pytest.mark.parametrize(
    "note",
    [
        chunk(b"IDIT", b"2023/ 6/14  9:30AM"),
        chunk(b"IDIT", b"2023/06/14/ 09:30"),
        chunk(b"IDIT", b"2023-06-14  09:30:00\0\0"),
        chunk(b"LIST", b"strl", chunk(b"strd", b"AVIF", bytes(40), EXIF_TIME)),
    ],
)
def test_an_avi_has_the_cameras_date_however_that_is_spelled(read_bytes, note):
    assert read_bytes(avi(note)).taken == TAKEN


@pytest.mark.parametrize("text", ["-33.8575-070.6425/", "-3351.45-07038.55+12/", "-335127-0703833/"])
def test_a_position_may_be_given_in_degrees_minutes_or_seconds(read_bytes, text):
    found = read_bytes(video("mov", tags={"location": text}))
    assert found.facts.position == pytest.approx((-33.8575, -70.6425))


@pytest.mark.parametrize("name", ["plain.mov", "plain.mp4", "phone.3gp", "plain.mkv"])
def test_a_videos_title_is_read(tmp_path, name):
    assert read(saved(tmp_path, name, VIDEOS[name])).facts.title == "Bears"


def test_keywords_are_read_from_an_avi_and_from_matroska(read_bytes):
    assert words(read_bytes(avi(after=chunk(b"_PMX", packet(bag("dc:subject", "Rex")))))) == ["Rex"]
    assert words(read_bytes(video("matroska", tags={"keywords": "Rex, Zürich"}))) == ["Rex", "Zürich"]


@pytest.mark.parametrize(
    "change",
    [
        "-XMP-dc:Subject=Zürich",
        "-Keys:Keywords=Zürich",
        "-ItemList:Keyword=Zürich",
        "-Microsoft:Category=Zürich",
    ],
)
def test_a_keyword_that_exiftool_adds_is_read_and_leaves_the_fingerprint(tmp_path, streamable, change):
    paths = [saved(tmp_path, name, VIDEOS[name]) for name in ("plain.mov", "plain.mp4", "phone.3gp")]
    before = [read(path) for path in [*paths, saved(tmp_path, "streamable.mp4", streamable)]]
    exiftool("-overwrite_original", change, "-Rotation=90", tmp_path)
    for old in before:
        new = read(old.path)
        assert (new.fingerprint, words(new)) == (old.fingerprint, ["Zürich"])
        assert (old.orientation, new.orientation) == (1, 6)


@pytest.mark.parametrize("format", ["avi", "matroska"])
def test_other_tags_leave_the_fingerprint(read_bytes, format):
    tagged = video(format, tags=TAGS | {"comment": "long " * 999})
    assert read_bytes(tagged).fingerprint == read_bytes(video(format)).fingerprint


@pytest.mark.parametrize("format", MUXERS)
def test_another_video_or_a_shorter_copy_has_another_fingerprint(read_bytes, format):
    variants = video(format), video(format, shade=3), video(format, frames=2)
    assert len({read_bytes(data).fingerprint for data in variants}) == 3


def test_a_copy_that_is_trimmed_by_its_list_of_edits_has_another_fingerprint(read_bytes):
    data = VIDEOS["plain.mov"]
    duration = data.index(b"elst") + 12
    trimmed = data[:duration] + (40).to_bytes(4) + data[duration + 4 :]
    assert read_bytes(trimmed).fingerprint != read_bytes(data).fingerprint


def test_keywords_go_to_a_sidecar_and_an_undo_removes_it(tmp_path):
    for name, data in VIDEOS.items():
        before = read(saved(tmp_path, name, data))
        after = tag(before.path, "animal|dog")
        assert after == read(before.path)
        assert (after.places, after.marks["file"]) == (("file", "photo.ext.xmp"), before.marks["file"])
    assert keywords_in(tmp_path / "iphone.mov.xmp", "XMP-lr:HierarchicalSubject") == ["Auto tags|animal|dog"]
    for name in VIDEOS:
        undo(tmp_path / name)
    assert contents(tmp_path) == VIDEOS


@pytest.mark.parametrize("name", ["plain.mov", "phone.3gp", "compact.avi", "plain.mkv"])
def test_a_copy_in_progress_is_refused_wherever_it_has_got_to(name):
    data = VIDEOS[name]
    for length in range(len(data) - 1, 12, -7):
        with pytest.raises(Damaged, match="ends early"):
            detect.parse(Source.of(data[:length]))


def test_a_video_that_is_cut_off_within_its_frames_is_refused(read_bytes, streamable):
    fragments, recorded = VIDEOS["fragments.mp4"], VIDEOS["recorded.webm"]
    cut = [streamable[:-5], streamable[: streamable.index(b"mdat") - 4], recorded[:-5]]
    for data in [*cut, fragments[: fragments.rindex(b"mdat") + 9], VIDEOS["camcorder.mts"][:-5]]:
        with pytest.raises(PhotoError, match="ends early"):
            read_bytes(data)


def test_a_copy_that_has_its_full_length_but_not_yet_its_data_is_refused(read_bytes, streamable):
    frames_start = {
        streamable: streamable.index(b"mdat") + 4,
        VIDEOS["plain.mov"]: 60,
        VIDEOS["compact.avi"]: VIDEOS["compact.avi"].index(b"movi") + 40,
        VIDEOS["plain.mkv"]: VIDEOS["plain.mkv"].rindex(b"\x1f\x43\xb6\x75") + 20,
        VIDEOS["camcorder.mts"]: 1200,
    }
    for data, length in frames_start.items():
        with pytest.raises(PhotoError, match="ends early"):
            read_bytes(data[:length].ljust(len(data), b"\0"))


def test_damaged_tags_and_a_cameras_trailer_are_passed_over(read_bytes):
    assert read_bytes(with_user_data(b"\xff" * 20) + b"the camera's own log").taken == "2023-06-14T03:30:00"


@pytest.mark.parametrize("format", MUXERS)
def test_a_video_with_only_sound_is_refused(read_bytes, format):
    with pytest.raises(PhotoError, match=r"a\.mp4: the video has no picture"):
        read_bytes(video(format, codec=None))


@pytest.mark.parametrize("text", [b"#EXTM3U\n#EXTINF:1,\nb.ts\n", b"ffconcat version 1.0\nfile b.mp4\n"])
def test_a_playlist_under_a_videos_name_is_refused(read_bytes, text):
    with pytest.raises(PhotoError, match=r"a\.mp4: not a photo or video"):
        read_bytes(text)


class Hollow(io.RawIOBase):
    """A huge file that is zeros but for a few parts, and counts what is read of it."""

    def __init__(self, *parts):
        self.parts, self.size, self.position, self.bytes_read, self.reads = {}, 0, 0, 0, 0
        for part in parts:
            if isinstance(part, bytes):
                self.parts[self.size] = part
            self.size += len(part) if isinstance(part, bytes) else part

    def seek(self, position):
        self.position = position

    def read(self, size):
        self.bytes_read, self.reads = self.bytes_read + size, self.reads + 1
        assert size < 1 << 20
        data = bytearray(size)
        for start, part in self.parts.items():
            piece = part[max(self.position - start, 0) : max(self.position + size - start, 0)]
            at = max(start - self.position, 0)
            data[at : at + len(piece)] = piece
        return bytes(data)


def huge_quicktime(gap):
    data, table = VIDEOS["plain.mov"], 200 << 20
    frames, movie = data.index(b"mdat") - 12, data.rindex(b"moov") - 4  # a `wide` box makes room for 64 bits
    header = struct.pack(">I4sQ", 1, b"mdat", movie - frames + gap)
    description = struct.pack(">I4s", len(data) - movie + table, b"moov") + data[movie + 8 :]
    start = data[:frames] + header + data[frames + 16 : movie]
    return Hollow(start, gap, description + struct.pack(">I4s", table, b"free"), table - 8)


def huge_avi(gap):
    further = struct.pack("<4sI4s4sI4s", b"RIFF", gap // 4 + 16, b"AVIX", b"LIST", gap // 4 + 4, b"movi")
    return Hollow(VIDEOS["compact.avi"], *[further, gap // 4] * 4)


def huge_matroska(gap):
    cluster = b"\x1f\x43\xb6\x75\1" + gap.to_bytes(7)
    data = VIDEOS["plain.mkv"]
    length = data.index(b"\x18\x53\x80\x67") + 5
    grown = int.from_bytes(data[length : length + 7]) + len(cluster) + gap
    data = data[:length] + grown.to_bytes(7) + data[length + 7 :]
    return Hollow(data.replace(b"\x1c\x53\xbb\x6b", b"\x1f\x43\xb6\x75", 1) + cluster, gap)


def huge_transport_stream(gap):
    return Hollow(VIDEOS["camcorder.mts"] * 9, gap - gap % 192, VIDEOS["camcorder.mts"])


@pytest.mark.parametrize("huge", [huge_quicktime, huge_avi, huge_matroska, huge_transport_stream])
def test_a_huge_video_is_only_sampled(huge):
    file, shorter = huge(5 << 30), huge((5 << 30) - 1920)
    one, other = (detect.parse(Source(each, each.size)).fingerprint() for each in (file, shorter))
    assert one != other
    assert file.bytes_read < 600 << 10
    assert file.reads < 1000


def test_reading_a_video_loads_no_decoder(tmp_path):
    script = (
        "import pathlib, sys; from fuzzytagger.metadata.photo import read;"
        "read(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, saved(tmp_path, "a.mov", VIDEOS["iphone.mov"])]
    assert "av" not in subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

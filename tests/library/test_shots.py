import shutil
import struct

import av
import piexif
import pytest
from PIL import Image

from fuzzytagger.library.learn.examples import Teaching
from tests.support import (
    SAMPLES,
    edit_keywords,
    found,
    keywords_in,
    outside_data,
    photo,
    synced,
    tagger,
    words_by,
)
from tests.vision.cameras import dng

CAMERA = "-Make=Maker", "-Model=Model", "-DateTimeOriginal=2020:05:17 10:11:12"
IDENTIFIER = "0F1E2D3C-4B5A-6978-8796-A5B4C3D2E1F0"


def raw(path, subject="rocket", camera=CAMERA):
    """It shows something other than the JPEG does, so that its words tell which was looked at."""
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(dng(Image.fromarray(SAMPLES[subject]()).crop((0, 0, 400, 300))))
    edit_keywords(path, *camera)
    return path


def jpeg(path, subject="cat", camera=CAMERA):
    edit_keywords(photo(path, subject), *camera)
    return path


@pytest.fixture
def pair(tmp_path):
    return jpeg(tmp_path / "photos" / "IMG_1.JPG"), raw(tmp_path / "photos" / "IMG_1.DNG")


@pytest.fixture
def live_photo(tmp_path):
    text = IDENTIFIER.encode() + b"\0"
    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 17, 2, len(text), 32, 0) + text
    exif = piexif.dump({"0th": {piexif.ImageIFD.Make: "Apple"}, "Exif": {piexif.ExifIFD.MakerNote: note}})
    still, film = photo(tmp_path / "photos" / "IMG_2.JPG", exif=exif), tmp_path / "photos" / "IMG_2.MOV"
    with av.open(film, "w", options={"movflags": "use_metadata_tags"}) as file:
        file.metadata["com.apple.quicktime.content.identifier"] = IDENTIFIER
        stream = file.add_stream("mjpeg", 1, width=640, height=426, pix_fmt="yuvj420p")
        file.mux(stream.encode(av.VideoFrame.from_ndarray(SAMPLES["rocket"]()[:426])) + stream.encode())
    return still, film


def decoded(library, paths):
    outcomes = []
    assert not library.tag(paths, each=outcomes.append).errors
    return [outcome.path for outcome in outcomes if outcome.decoded]


def predictions(library, *paths):
    return [library.photo(path).keywords for path in paths]


@pytest.mark.parametrize("kind", ["pair", "live_photo"])
def test_a_shot_is_looked_at_once_and_a_correction_reaches_all_its_files(library, kind, request):
    still, other = request.getfixturevalue(kind)
    assert decoded(library, still.parent) == [still]
    assert predictions(library, still) == predictions(library, other)
    assert "cat" in keywords_in(sidecar := f"{other}.xmp")

    library.add("Tigger", still)
    library.remove("cat", other)
    assert found(library, "Tigger rejected:cat") == {still, other}
    assert [{"Tigger", "cat"} & set(keywords_in(path)) for path in (still, sidecar)] == [{"Tigger"}] * 2
    assert [each.path for each in library.search("Tigger", shots=True)] == [still]

    teaching = Teaching(library.index, library.vocabulary)
    assert len(teaching.chosen(library.predictor().vectors)) == 1

    library.revert()
    assert found(library, "cat") == {still, other}


def test_a_real_live_photo_is_one_shot(library, tmp_path):
    for path in outside_data("other-files").glob("IMG_7943*"):
        shutil.copyfile(path, tmp_path / path.name)
    assert decoded(library, tmp_path) == [tmp_path / "IMG_7943.HEIC"]
    assert (len(library.search()), len(library.search(shots=True))) == (2, 1)


def test_a_jpeg_that_comes_after_its_raw_is_not_looked_at(library, pair):
    assert (decoded(library, pair[1]), decoded(library, pair[0])) == ([pair[1]], [])
    assert predictions(library, pair[0]) == predictions(library, pair[1])


def test_a_film_that_came_first_takes_the_words_of_its_still(library, live_photo):
    still, film = live_photo
    assert "cat" not in synced(library, film).words
    synced(library, still)
    assert predictions(library, still) == predictions(library, film)
    assert "cat" in keywords_in(f"{film}.xmp")


def test_a_file_that_joins_a_shot_takes_its_rejections_but_not_the_owners_words(library, tmp_path):
    library.add("Anna", still := jpeg(tmp_path / "photos" / "IMG_1.JPG"))
    library.remove("cat", still)
    late = synced(library, raw(still.with_suffix(".DNG")))
    assert (late.rejected, words_by("owner", late)) == (("cat",), set())


def test_a_correction_reaches_a_shot_that_is_new_or_has_moved(library, pair):
    library.add("Anna", pair[0])
    moved = pair[0].parent.rename(pair[0].parent.with_name("moved"))
    library.add("Tigger", moved / "IMG_1.DNG")
    assert found(library, "Anna Tigger") == {moved / path.name for path in pair}


@pytest.mark.parametrize("replaced", [0, 1])
def test_a_correction_stops_at_another_photo_that_has_taken_a_name_of_the_shot(library, pair, replaced):
    library.tag(pair[0].parent)
    (jpeg, raw)[replaced](pair[replaced], "astronaut", ("-Model=Other", *CAMERA[2:]))
    library.add("Anna", pair[0])
    assert found(library, "Anna") == {pair[0]}


def test_a_correction_does_not_fail_for_a_file_of_the_shot_that_was_deleted(library, pair):
    library.tag(pair[0].parent)
    pair[1].unlink()
    report = library.add("Anna", pair[0])
    assert (report.errors, report.notes) == ([], [])


def test_a_correction_leaves_an_excluded_file_of_the_shot_alone(open_library, pair):
    open_library('exclude = ["*.DNG"]').add("Anna", pair[0])
    assert sorted(pair[0].parent.iterdir()) == sorted(pair)


def test_a_keyword_from_another_program_stays_on_its_file(library, pair):
    library.tag(pair[0].parent)
    edit_keywords(pair[0], "-XMP-dc:Subject+=Anna")
    library.tag(pair[0].parent)
    assert found(library, "keyword:Anna") == {pair[0]}
    assert "Anna" not in keywords_in(f"{pair[1]}.xmp")


@pytest.mark.parametrize(
    ("name", "camera"),
    [
        ("photos/IMG_1.DNG", (*CAMERA, "-DateTimeOriginal=2021:01:01 00:00:00")),
        ("photos/IMG_1.DNG", ("-Model=Other", *CAMERA[2:])),
        ("photos/IMG_10.DNG", CAMERA),
        ("elsewhere/IMG_1.DNG", CAMERA),
        ("photos/IMG_1.jpeg", CAMERA),
    ],
)
def test_files_that_only_look_like_a_shot_are_kept_apart(library, tmp_path, name, camera):
    still = jpeg(tmp_path / "photos" / "IMG_1.JPG")
    other = (raw if name.endswith("DNG") else jpeg)(tmp_path / name, "rocket", camera)
    assert len(decoded(library, [still, other])) == 2
    library.add("Tigger", still)
    assert found(library, "cat") == found(library, "Tigger") == {still}


def test_a_raw_is_looked_at_itself_if_its_jpeg_cannot_be_decoded(library, pair):
    data = bytearray(pair[0].read_bytes())
    data[data.index(b"\xff\xc0\x00\x11") + 4] = 3  # bits a sample
    pair[0].write_bytes(data)
    (error,) = library.tag(pair[0].parent).errors
    assert "IMG_1.JPG" in error
    assert "cat" not in library.photo(pair[1]).words


def test_what_is_passed_over_is_counted_by_kind(tmp_path, home):
    (home / "config.toml").write_text('exclude = ["private*"]')
    (folder := tmp_path / "photos" / "more").mkdir(parents=True)
    for name in (
        "a.wmv",
        "b.WMV",
        "c.pdf",
        "README",
        "private.pdf",
        "a.aae",
        ".DS_Store",
        "Thumbs.db",
        "x.xmp",
    ):
        (folder / name).touch()
    assert "kind: 2 WMV, 1 PDF, 1 other." in tagger("tag", folder.parent).stderr
    assert "kind: 1 PDF." in tagger("tag", folder / "c.pdf").stderr
    tagger("tag", folder)
    assert "Not read  2 WMV, 1 PDF, 1 other\n" in tagger("status").stdout
    shutil.rmtree(folder)
    tagger("tag", folder.parent)
    assert "Not read" not in tagger("status").stdout

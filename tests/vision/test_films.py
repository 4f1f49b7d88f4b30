import io
import random
import select
import socket
import subprocess
import sys
from contextlib import closing
from fractions import Fraction

import av
import pytest
from PIL import ImageOps

from fuzzytagger.errors import PhotoError
from fuzzytagger.formats import Format
from fuzzytagger.vision import worker
from fuzzytagger.vision.decode import decode, decode_frames
from fuzzytagger.vision.film import reader
from fuzzytagger.vision.film.errors import UnusableFilm
from fuzzytagger.vision.film.sampling import sample_frames
from fuzzytagger.vision.pool import Pool
from tests.support import photo
from tests.vision.films import HLG, PQ, film, hdr_film, lengthened, reference_movie, scene, sound_only
from tests.vision.likeness import looks_like
from tests.vision.probe import HangingAtFilms, grey, level_of

STORY = ["cat", "coffee", "rocket"]
SIZE = (176, 144)  # one of the few that H.263 allows
SCENES = {subject: scene(subject, SIZE) for subject in [*STORY, "black"]}


def story(path, subjects=STORY, *arguments, **options):
    return film(path, [SCENES[subject] for subject in subjects], *arguments, **options)


def subject_of(image):
    return next(subject for subject, expected in SCENES.items() if looks_like(image, expected))


def subjects_in(path):
    return list(dict.fromkeys(subject_of(image) for _, image in decode_frames(path, 64)))


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        (".mp4", "libx264"),
        (".mp4", "libsvtav1"),
        (".mov", "libx265"),
        (".mov", "mjpeg"),
        (".m4v", "libx264"),
        (".3gp", "h263"),
        (".avi", "mjpeg"),
        (".avi", "libx264"),
        (".mkv", "libx265"),
        (".webm", "libvpx-vp9"),
        (".mts", "libx264"),
        (".m2ts", "libx264"),
    ],
)
@pytest.mark.parametrize("keyframes", [5, 1000], ids=["many keyframes", "one keyframe"])
def test_frames_come_from_the_whole_length_of_a_film(tmp_path, suffix, codec, keyframes):
    path = story(tmp_path / f"film{suffix}", STORY, codec, keyframes=keyframes)
    frames = [(int(seconds), subject_of(image)) for seconds, image in decode_frames(path, 64)]
    assert frames == list(enumerate(STORY))


def test_a_recording_that_does_not_say_its_length_is_measured(tmp_path):
    assert subjects_in(story(tmp_path / "a.webm", STORY, "libvpx-vp9", muxing={"live": "1"})) == STORY


def test_a_film_in_fragments_is_read(tmp_path):
    assert subjects_in(story(tmp_path / "a.mp4", muxing={"movflags": "frag_keyframe+empty_moov"})) == STORY


@pytest.mark.parametrize(
    ("suffix", "format"),
    [(".mp4", Format.QUICKTIME), (".mkv", Format.MATROSKA), (".mts", Format.TRANSPORT_STREAM)],
)
def test_little_of_a_long_film_is_read(tmp_path, suffix, format):
    class Counting(io.FileIO):
        count = 0

        def read(self, size):
            self.count += size
            return super().read(size)

        def readinto(self, buffer):
            self.count += len(buffer)
            return super().readinto(buffer)

    path = lengthened(film(tmp_path / "short.mp4", STORY, keyframes=10), tmp_path / f"long{suffix}", 600)
    with Counting(path) as file:
        assert [subject_of(image) for _, image in sample_frames(file, format, 64)] == STORY
    assert 0 < file.count < path.stat().st_size / 4


def test_the_decoding_of_a_long_film_with_one_keyframe_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_DECODED_PIXELS", 16 * reader.MIN_PACKET_PIXELS)
    assert subjects_in(story(tmp_path / "a.mp4", keyframes=1000)) == STORY[:2]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_rotated_or_mirrored_film_comes_out_upright(tmp_path, degrees, mirrored):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    expected = SCENES["coffee"].rotate(degrees, expand=True)
    image = decode(story(tmp_path / "a.mov", ["coffee"], each=2, prepare=turn), 64)
    assert looks_like(image, ImageOps.mirror(expected) if mirrored else expected)


def test_an_anamorphic_film_is_stretched_before_it_is_turned(tmp_path):
    def squeeze(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    path = film(tmp_path / "a.mp4", [scene("cat", (128, 128))], each=2, prepare=squeeze)
    assert decode(path, 64).size == (64, 128)


@pytest.mark.parametrize("curve", [HLG, PQ], ids=["HLG", "PQ"])
def test_an_hdr_film_has_the_colours_of_its_scene(tmp_path, curve):
    assert looks_like(decode(hdr_film(tmp_path / "a.mov", SCENES["coffee"], curve), 64), SCENES["coffee"], 4)


def test_black_frames_are_passed_over_for_others_nearby(tmp_path):
    subjects = ["black"] * 5 + ["cat"] + ["black"] * 6
    assert subjects_in(story(tmp_path / "a.mp4", subjects, each=2, keyframes=1000)) == ["cat"]
    subjects = ["black", "black", "black", "coffee", *["cat"] * 8]
    assert subjects_in(story(tmp_path / "b.avi", subjects, "mjpeg", each=2)) == ["cat", "coffee"]


@pytest.mark.parametrize("subject", ["black", "cat"])
@pytest.mark.parametrize("length", [1, 60])
def test_a_film_that_never_changes_gives_one_frame(tmp_path, subject, length):
    ((_, image),) = decode_frames(story(tmp_path / "a.mp4", [subject], each=length), 64)
    assert subject_of(image) == subject


def test_a_film_without_a_picture_says_so(tmp_path):
    with pytest.raises(PhotoError, match=r"the film has no picture$"):
        decode(sound_only(tmp_path / "a.mp4"), 64)


@pytest.mark.parametrize("muxing", [None, {"movflags": "faststart"}], ids=["index last", "index first"])
def test_a_film_that_is_cut_off_says_so(tmp_path, muxing):
    path = story(tmp_path / "a.mp4", muxing=muxing)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(PhotoError, match=r"cut off|ends early"):
        decode(path, 64)


def test_a_damaged_film_gives_frames_or_one_line(tmp_path):
    chance, causes = random.Random(1), []
    for suffix in (".mp4", ".avi", ".mkv", ".mts"):
        original = story(path := tmp_path / f"a{suffix}", each=3).read_bytes()
        for _ in range(10):
            data = bytearray(original[: chance.choice([None, chance.randrange(1, len(original))])])
            for _ in range(30):
                data[chance.randrange(len(data))] = chance.randrange(256)
            path.write_bytes(data)
            try:
                assert list(decode_frames(path, 16))
            except PhotoError as error:
                causes.append(error.cause)
    assert causes
    assert not any("\n" in cause for cause in causes)


def test_a_film_that_hangs_its_decoder_is_named_and_the_others_carry_on(tmp_path, monkeypatch):
    path = story(tmp_path / "a.mp4", each=1)
    with closing(Pool(HangingAtFilms(), 1)) as pool:
        assert level_of(pool.submit(grey(tmp_path, 100))) == 100
        with monkeypatch.context() as patch:
            patch.setattr(worker, "PATIENCE", 0.4)
            with pytest.raises(PhotoError, match=r"a\.mp4: its decoder was still not done"):
                pool.submit(path).result()
        assert level_of(pool.submit(grey(tmp_path, 100))) == 100


def assert_refused(path):
    """As what it is, and also if it were mistaken for any kind of film."""
    with pytest.raises(PhotoError):
        decode(path, 64)
    for format in reader.DEMUXERS:
        with path.open("rb") as file, pytest.raises((UnusableFilm, EOFError)):
            next(sample_frames(file, format, 64))


def test_a_list_of_files_under_a_films_name_opens_none_of_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    story(tmp_path / "other.mp4", each=1)
    (path := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with av.open(path) as unguarded:
        assert next(unguarded.decode(video=0))
    assert_refused(path)


def test_a_reference_movie_does_not_open_the_film_that_it_names(tmp_path):
    other = story(tmp_path / "other.mov", each=1)
    path = reference_movie(other, tmp_path / "reference.mov", other)
    with av.open(str(path), container_options={"enable_drefs": "1"}) as unguarded:
        assert next(unguarded.decode(video=0))
    assert_refused(path)


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {address}\n",
    ],
    ids=["playlist", "concat"],
)
def test_a_playlist_under_a_films_name_opens_no_address(tmp_path, text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/film.ts"
        (path := tmp_path / "list.mp4").write_text(text.format(address=address))
        assert_refused(path)
        assert not select.select([server], [], [], 0)[0]


def test_a_photo_loads_no_decoder_of_films(tmp_path):
    script = """if True:
        import sys, pathlib
        from fuzzytagger.vision.describing import decode_frames
        list(decode_frames(pathlib.Path(sys.argv[1]), 64))
        assert not {"av", "imagecodecs"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", script, photo(tmp_path / "cat.jpg")], check=True)

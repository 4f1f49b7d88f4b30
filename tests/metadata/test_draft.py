"""A write against read-only files, links, other programs, kills and a full disk."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from fuzzytagger.errors import PhotoError
from fuzzytagger.metadata import system
from fuzzytagger.metadata.formats.jpeg import Jpeg
from fuzzytagger.metadata.names import is_draft
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.write import Overtaken, write
from tests.metadata.files import SAMPLES, contents, edit_for, jpeg, packet, saved, tag, undo, words
from tests.support import ROOT, program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's leases, attributes and mounts")

THEIRS = jpeg(shade=2)
LARGE = SAMPLES["edited.jpg"][:-2] + bytes(300_000) + b"\xff\xd9"


@pytest.fixture(params=["exchange", "plain rename"])
def either_rename(request, monkeypatch):
    """Other systems, and network shares, have only the plain one."""
    if request.param == "plain rename":
        monkeypatch.setattr(system, "_rename", lambda *_: False)


def before_call(monkeypatch, owner, name, action):
    """Let another program act just before our first call of a function."""
    real = getattr(owner, name)

    def interrupted(*arguments):
        monkeypatch.setattr(owner, name, real)
        action()
        return real(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


def test_the_date_moves_on_by_two_seconds(tmp_path):
    path = saved(tmp_path, "bare.jpg")
    os.utime(path, ns=(0, 10**18 + 5))
    tag(path, "dog")
    assert path.stat().st_mtime_ns == 10**18 + 5 + 2 * 10**9


@pytest.mark.usefixtures("either_rename")
def test_mode_owner_and_attributes_stay(tmp_path):
    path = saved(tmp_path, "bare.jpg")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    try:
        os.setxattr(path, "user.xdg.tags", b"favourite")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    before = path.stat()
    assert words(tag(path, "dog"), place="file") == ["dog"]
    tag(path, "dog", mode="sidecar")
    for status in path.stat(), (tmp_path / "bare.jpg.xmp").stat():
        assert (status.st_mode, status.st_uid, status.st_gid) == (
            before.st_mode,
            before.st_uid,
            before.st_gid,
        )
    assert os.getxattr(path, "user.xdg.tags") == b"favourite"


def test_a_photo_whose_owner_we_cannot_keep_gets_a_sidecar(tmp_path, monkeypatch):
    if os.geteuid() != 0:
        pytest.skip("only root can make a file for another user")
    path = saved(tmp_path, "bare.jpg")
    path.chmod(0o666)
    tmp_path.chmod(0o777)
    tag(saved(tmp_path, "camera.jpg"), "dog")  # loads every module while that is allowed
    monkeypatch.chdir(tmp_path)
    os.seteuid(1234)
    try:
        after = tag(path.relative_to(tmp_path), "dog")
    finally:
        os.seteuid(0)
    assert (path.read_bytes(), path.stat().st_uid) == (SAMPLES["bare.jpg"], 0)
    assert words(after, place="photo.ext.xmp") == ["dog"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_stays_a_link_and_nothing_is_written_where_it_leads(tmp_path, link):
    target, path = saved(tmp_path / "elsewhere", "bare.jpg"), tmp_path / "a.jpg"
    link(target, path)
    assert words(tag(path, "dog"), place="photo.ext.xmp") == ["dog"]
    assert path.samefile(target)
    assert contents(target.parent) == {"bare.jpg": SAMPLES["bare.jpg"]}


def test_a_linked_sidecar_is_not_written_through(tmp_path):
    target = saved(tmp_path / "elsewhere", "a.xmp", packet())
    (tmp_path / "photo.xmp").symlink_to(target)
    with pytest.raises(PhotoError, match=r"photo\.xmp is left alone: it is a symbolic link"):
        tag(saved(tmp_path, "photo.dng"), "dog")
    assert target.read_bytes() == packet()


@pytest.mark.parametrize("locked", ["bare.jpg", "bare.xmp", "."])
def test_read_only_leaves_everything_as_it_is(tmp_path, locked):
    saved(tmp_path, "bare.xmp", packet())
    path, before = saved(tmp_path, "bare.jpg"), contents(tmp_path)
    (tmp_path / locked).chmod(0o555)
    with pytest.raises(PhotoError, match=r"bare\.jpg: keywords not written: .* is read-only"):
        tag(path, "dog")
    assert contents(tmp_path) == before


def test_a_locked_raw_still_gets_its_sidecar(tmp_path):
    path = saved(tmp_path, "photo.dng")
    path.chmod(0o444)
    tag(path, "cat")
    assert words(tag(path, "dog")) == ["dog"]


@pytest.mark.parametrize(
    "name", ["-a #%'\"\n🐕e\u0301.jpg", os.fsdecode(b"\xff\xfe.jpg"), "a" * 251 + ".jpg"]
)
def test_any_name_will_do(tmp_path, name):
    assert words(tag(saved(tmp_path, name, jpeg()), "dog")) == ["dog"]
    assert os.listdir(tmp_path) == [name]


def test_a_save_after_we_read_wins_even_if_it_keeps_size_and_date(tmp_path):
    photo = read(saved(tmp_path, "camera.jpg"))
    before, theirs = photo.path.stat(), SAMPLES["camera.jpg"].replace(b"Acme", b"Acne")
    while photo.path.stat().st_ctime_ns == before.st_ctime_ns:
        photo.path.write_bytes(theirs)
        os.utime(photo.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(Overtaken):
        write(photo, edit_for(photo, "dog"), mode="file", sidecar="photo.xmp")
    assert contents(tmp_path) == {"camera.jpg": theirs}


@pytest.mark.usefixtures("either_rename")
@pytest.mark.parametrize("name", ["bare.jpg", "bare.jpg.xmp"])
def test_a_save_while_we_write_wins(tmp_path, monkeypatch, name):
    path = saved(tmp_path, "bare.jpg")
    before_call(monkeypatch, os, "fsync", lambda: saved(tmp_path, name, THEIRS))
    with pytest.raises(Overtaken):
        tag(path, "dog")
    assert contents(tmp_path) == {"bare.jpg": SAMPLES["bare.jpg"], name: THEIRS}


def test_a_save_between_our_last_check_and_the_swap_wins(tmp_path, monkeypatch):
    path = saved(tmp_path, "bare.jpg")
    before_call(monkeypatch, system, "exchange", lambda: saved(tmp_path, "new", THEIRS).replace(path))
    with pytest.raises(Overtaken):
        tag(path, "dog")
    assert contents(tmp_path) == {"bare.jpg": THEIRS}


@pytest.mark.usefixtures("either_rename")
def test_a_sidecar_made_at_the_last_moment_wins(tmp_path, monkeypatch):
    path = saved(tmp_path, "photo.dng")
    before_call(monkeypatch, system, "rename_if_free", lambda: saved(tmp_path, "photo.dng.xmp", packet()))
    with pytest.raises(Overtaken):
        tag(path, "dog")
    assert contents(tmp_path) == {"photo.dng": SAMPLES["photo.dng"], "photo.dng.xmp": packet()}


def test_a_photo_deleted_while_we_write_does_not_come_back(tmp_path, monkeypatch):
    path = saved(tmp_path, "bare.jpg")
    before_call(monkeypatch, system, "exchange", path.unlink)
    with pytest.raises(Overtaken):
        tag(path, "dog")
    assert contents(tmp_path) == {}


def test_a_file_that_is_open_for_writing_is_not_swapped_away_under_its_writer(tmp_path):
    path = saved(tmp_path, "bare.jpg")
    with path.open("ab"), pytest.raises(Overtaken, match="open for writing"):
        tag(path, "dog")
    assert contents(tmp_path) == {"bare.jpg": SAMPLES["bare.jpg"]}


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("bare.jpg", lambda data: data[:-9] + b"\1" + data[-8:]),
        ("bare.jpg", lambda data: data.replace(b"dog", b"dot")),
        ("bare.jpg", lambda data: data[:-2]),
        ("micro-video.jpg", lambda data: data[:-1] + bytes([data[-1] ^ 1])),
        ("camera.jpg", lambda data: data.replace(b"2023:06", b"2024:06")),
    ],
    ids=["image", "keywords", "end", "video", "date"],
)
def test_a_faulty_splice_never_replaces_the_photo(tmp_path, monkeypatch, name, harm):
    real = Jpeg.splice
    monkeypatch.setattr(
        Jpeg, "splice", lambda self, new: [harm(b"".join(self.source.stream(real(self, new))))]
    )
    assert words(tag(saved(tmp_path, name), "dog"), place="photo.ext.xmp") == ["dog"]
    assert set(contents(tmp_path)) == {name, f"{name}.xmp"}
    assert (tmp_path / name).read_bytes() == SAMPLES[name]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_each_of_200_kills_every_file_is_the_old_one_or_the_new_one(tmp_path):
    def step(path):
        undo(path) if read(path).records else tag(path, "dog")

    paths = [saved(tmp_path, "a.jpg", LARGE)]
    paths += [saved(tmp_path, name) for name in ("edited.png", "edited.webp", "edited.tif", "photo.dng")]
    old, start = contents(tmp_path), time.monotonic()
    for path in paths:
        step(path)
    new, duration = contents(tmp_path), (time.monotonic() - start) / len(paths)
    moments, drafts = random.Random(0), 0
    for count in range(200):
        if not (child := os.fork()):
            try:
                os.kill(os.getpid(), signal.SIGSTOP)
                while True:
                    step(paths[count % len(paths)])
            finally:
                os._exit(1)
        os.waitpid(child, os.WUNTRACED)
        os.kill(child, signal.SIGCONT)
        time.sleep(moments.uniform(0, 5 * duration))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
        for name in filter(is_draft, os.listdir(tmp_path)):
            (tmp_path / name).unlink()
            drafts += 1
        now = contents(tmp_path)
        assert now.keys() >= old.keys()
        assert all(data in (old.get(name), new[name]) for name, data in now.items())
    assert drafts >= 10, "too few kills fell in the middle of a write"


def fill_and_tag(folder):
    """Runs where `folder` is a small disk of its own. More room is freed until the write succeeds."""
    saved(folder, "a.xmp", packet())
    path, before = saved(folder, "a.jpg", LARGE), contents(folder)
    room = os.statvfs(folder)
    ballast = saved(folder / "other", "ballast", bytes(room.f_bavail * room.f_frsize))
    failures = 0
    while not read(path).records:
        assert contents(folder) == before
        try:
            tag(path, "dog")
        except PhotoError as error:
            failures += error.cause == "keywords not written: no space left on device"
            os.truncate(ballast, ballast.stat().st_size - room.f_frsize)
    print(failures, *read(path).records)


def test_a_full_disk_leaves_photo_and_sidecar_as_they_were(tmp_path):
    private = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=1m small "$0"'
    if subprocess.run([*private, mount, tmp_path], capture_output=True).returncode:
        pytest.skip("a small disk can't be mounted here")
    code = "import pathlib, sys, tests.metadata.test_draft as t; t.fill_and_tag(pathlib.Path(sys.argv[1]))"
    command = [*private, f'{mount} && "$1" -c "$2" "$0"', tmp_path, sys.executable, code]
    failures, *places = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert int(failures) >= 4
    assert places == ["file", "photo.xmp"]


def test_a_write_that_runs_out_of_room_is_one_clear_line(tmp_path):
    import resource

    path = saved(tmp_path, "a.jpg", LARGE)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(LARGE), limits[1]))
    try:
        with pytest.raises(PhotoError, match=r"a\.jpg: keywords not written: file too large"):
            tag(path, "dog")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == {"a.jpg": LARGE}

"""A library as a family might have it, made of COCO's test photos: folders, dates, positions and texts."""

import json
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import DATA


class Event(NamedTuple):
    folder: str
    day: str
    subjects: dict[str, int]  # COCO's labels, each with its number of photos
    position: tuple[float, float] | None = None
    camera: tuple[str, str] = ("Apple", "iPhone 11")
    of_all: tuple[str, ...] = ()  # arguments for exiftool
    of_first_three: tuple[str, ...] = ()


FACE = "-RegionInfo={RegionList=[{Area={X=0.5,Y=0.5,W=0.2,H=0.2,Unit=normalized},Name=Anna Smith,Type=Face}]}"
CANON, NIKON = ("Canon", "Canon EOS 80D"), ("NIKON CORPORATION", "NIKON D750")
EVENTS = {
    "paris": Event("2019/Summer trip", "2019:06:14", {"bus": 14, "car": 14}, (48.8584, 2.2945), CANON),
    "birthday": Event(
        "2019/Anna's birthday", "2019:03:09", {"cake": 8}, (53.8, -1.55), of_first_three=(FACE,)
    ),
    "party": Event("2021/Party", "2021:03:07", {"cake": 4}, of_first_three=("-PersonInImage=Ben",)),
    "sydney": Event("2020/Down under", "2020:01:15", {"surfboard": 10}, (-33.8908, 151.2743)),
    "cornwall": Event(
        "2022/Cornwall",
        "2022:08:02",
        {"kite": 6, "boat": 8},
        (50.2138, -5.4791),
        of_first_three=("-XMP-dc:Description=Waiting for Grandad at Smeaton's Pier",),
    ),
    "skiing": Event(
        "2018/Alps", "2018:02:10", {"skis": 12}, (47.4917, 11.0955), of_first_three=("-Rating=5",)
    ),
    "tokyo": Event(
        "2023/東京旅行",
        "2023:04:03",
        {"train": 8},
        (35.6938, 139.7034),
        of_first_three=("-XMP-dc:Title=浅草の夜",),
    ),
    "safari": Event(
        "2017/Honeymoon",
        "2017:09:20",
        {"zebra": 6, "giraffe": 6, "elephant": 6},
        camera=NIKON,
        of_all=("-IPTC:Sub-location=Serengeti", "-IPTC:Country-PrimaryLocationName=Tanzania"),
        of_first_three=("-XMP-dc:Title=The Great Migration", "-LensModel=70-200mm f/2.8"),
    ),
    "pets": Event(
        "Pets", "2020:05:05", {"dog": 10, "cat": 10}, of_first_three=("-HierarchicalSubject=Pets|Rex",)
    ),
    "tickets": Event("Cat show tickets", "2024:11:02", {"keyboard": 2}),
    "newyork": Event(
        "2016/Christmas", "2016:12:24", {"pizza": 6, "tennis racket": 12, "umbrella": 8}, (40.6782, -73.9442)
    ),
    "munich": Event("2015/DCIM", "2015:10:03", {"clock": 6, "motorcycle": 6}, (48.1374, 11.5755), CANON),
    "takeout": Event("Takeout/Google Photos", "1998:07:19", {"horse": 6}),
}


def chosen():
    """By event, COCO's photos with their labels."""
    rows = [line.split("\t") for line in (DATA / "coco" / "labels.tsv").read_text("utf-8").splitlines()]
    left = {file: set(labels.split(";")) for file, split, labels in rows if split == "test"}
    found = {name: {} for name in EVENTS}
    for name, event in EVENTS.items():
        for subject, count in event.subjects.items():
            for file in [file for file, labels in left.items() if subject in labels][:count]:
                found[name][file] = left.pop(file)
    return found


def assemble(root):
    """By path, each photo's file in COCO and what is true of it: its event, its labels and its number."""
    truths, number = {}, 400
    for name, photos in chosen().items():
        event, paths = EVENTS[name], []
        (root / event.folder).mkdir(parents=True)
        for file, labels in photos.items():
            paths.append(path := root / event.folder / f"IMG_{(number := number + 1):04}.jpg")
            shutil.copyfile(DATA / "coco" / "images" / file, path)
            truths[path] = file, {name, str(number), *labels, *["first three"] * (len(paths) <= 3)}
        _exiftool(paths, "-all=")
        if name == "takeout":
            _add_takeout_files(event, paths)
        else:
            _add_metadata(event, paths)
    return truths


def _add_metadata(event, paths):
    arguments = [
        f"-DateTimeOriginal={event.day} 14:00:00",
        f"-Make={event.camera[0]}",
        f"-Model={event.camera[1]}",
    ]
    if event.position:
        arguments += [f"-GPSLatitude*={event.position[0]}", f"-GPSLongitude*={event.position[1]}"]
    _exiftool(paths, *arguments, *event.of_all)
    if event.of_first_three:
        _exiftool(paths[:3], *event.of_first_three)


def _add_takeout_files(event, paths):
    moment = datetime.strptime(event.day, "%Y:%m:%d").replace(hour=12, tzinfo=UTC)
    for path in paths:
        note = {"title": path.name, "photoTakenTime": {"timestamp": str(int(moment.timestamp()))}}
        Path(f"{path}.supplemental-metadata.json").write_text(json.dumps(note))


def _exiftool(paths, *arguments):
    subprocess.run(["exiftool", "-q", "-q", "-overwrite_original", *arguments, *paths], check=True)

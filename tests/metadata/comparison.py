"""What exiftool and Pillow see in a folder of photos, for comparing it before and after a write."""

import hashlib
import json
import re
import shutil
from collections import Counter
from pathlib import Path

from PIL import Image, ImageSequence

from tests.support import exiftool, outside_data

# Our record, and what only says where something lies, how long it is, or which form of WebP holds it.
_MAY_CHANGE = re.compile(
    r"""
    XMP-fuzzytagger:.* | File:CurrentIPTCDigest | Photoshop:IPTCDigest | System:.* | SourceFile
    | .*:(ThumbnailOffset|PreviewImageStart|MPImageStart|OtherImageStart) | MPImage1:MPImageLength
    | RIFF:WebP_Flags
    """,
    re.VERBOSE,
)
# Keywords, and what comes with a first EXIF block or with the header that a WebP needs to hold XMP.
_MAY_APPEAR = re.compile(
    r"""
    XMP-dc:Subject | XMP-lr:HierarchicalSubject | XMP-digiKam:TagsList | XMP-mediapro:CatalogSets
    | XMP-microsoft:LastKeyword(XMP|IPTC) | IPTC2?:Keywords | IFD0:XPKeywords
    | File:ExifByteOrder | RIFF:Image(Width|Height)
    """,
    re.VERBOSE,
)


def copy_of_camera_files(folder):
    """A writable copy of the outside camera files, in which each lone sidecar has a photo."""
    source = outside_data("camera-files")
    shutil.copytree(source, folder, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("*.md"))
    for each in [folder, *folder.iterdir()]:
        each.chmod(0o755)
    for index, sidecar in enumerate(sorted(folder.glob("sidecars/*.xmp"))):
        name = sidecar.stem if "." in sidecar.stem else f"{sidecar.stem}.jpg"
        Image.new("RGB", (64, 64), (20 * index, 90, 160)).save(sidecar.with_name(name))
    return folder


def snapshot(folder):
    """For each file, a count of every (tag, value), with embedded images, warnings and its image data."""
    listing = exiftool("-json", "-a", "-u", "-G1:4", "-b", "-n", "-r", "-q", "-ext", "*", folder)
    files = {}
    for tags in json.loads(listing, parse_float=str):
        path = Path(tags["SourceFile"])
        named = ((re.sub(r":Copy\d+", "", tag), value) for tag, value in tags.items())
        seen = Counter((tag, _short(item)) for tag, value in named for item in _items(tag, value))
        seen["image data", _image_data(path)] += 1
        files[str(path.relative_to(folder))] = seen
    return files


def differences(before, after):
    """One line for each thing that was lost, changed or gained, besides new keywords and offsets."""
    lines = []
    for name, old in before.items():
        new = after.get(name, Counter())
        for sign, found in ("lost", old - new), ("gained", new - old):
            lines += [
                f"{name}: {sign} {tag} = {value}"
                for tag, value in found
                if not _MAY_CHANGE.fullmatch(tag)
                and not (sign == "gained" and _MAY_APPEAR.fullmatch(tag))
                and not (tag.startswith("File:FileType") and name.endswith(".webp"))
            ]
    return lines


def _items(tag, value):
    if tag == "IFD0:XPKeywords":
        return filter(None, str(value).split(";"))
    return value if isinstance(value, list) else [value]


def _short(value):
    text = str(value)
    return text if len(text) < 100 else hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _image_data(path):
    """A JPEG from its scan to its last byte, trailers included; decoded frames; or else the whole file."""
    data = b"" if path.suffix == ".xmp" else path.read_bytes()
    if data.startswith(b"\xff\xd8"):
        position = 2
        while data[position + 1] != 0xDA:
            position += 2 + int.from_bytes(data[position + 2 : position + 4])
        data = data[position:]
    elif path.suffix.lower() in (".png", ".webp", ".tif", ".tiff"):
        with Image.open(path) as image:
            data = b"".join(frame.tobytes() for frame in ImageSequence.Iterator(image))
    return hashlib.sha256(data).hexdigest()

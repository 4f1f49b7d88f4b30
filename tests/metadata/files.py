"""Small files of every format, built byte by byte or by Pillow, and short ways to tag them."""

import hashlib
import io
import struct
import zlib

import piexif
from PIL import Image, PngImagePlugin, TiffImagePlugin

from fuzzytagger.keywords.contents import Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata.fields import is_ours
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.write import write

XMP = b"http://ns.adobe.com/xap/1.0/\0"
TAKEN = "2023-06-14T09:30:00"
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(256))
NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "GCamera": "http://ns.google.com/photos/1.0/camera/",
    "Container": "http://ns.google.com/photos/1.0/container/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0",
}


def picture(format, shade=0, mode="RGB", **options):
    image = Image.radial_gradient("L").resize((24, 16)).point(lambda level: (level + 40 * shade) % 256)
    image.convert(mode).save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def bag(name, *items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def packet(*properties, attributes=""):
    body = "".join(properties)
    used = (f" xmlns:{key}='{uri}'" for key, uri in NAMESPACES.items() if f"{key}:" in body + attributes)
    description = f"<rdf:Description rdf:about=''{''.join(used)} {attributes}"
    return (
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        + (f"{description}>{body}</rdf:Description>" if body else f"{description}/>")
        + "</rdf:RDF></x:xmpmeta>"
    ).encode()


def exif(xp=None, make="Acme", note=b"maker's own", model=None):
    first = {piexif.ImageIFD.Make: make, piexif.ImageIFD.Orientation: 6}
    if model:
        first[piexif.ImageIFD.Model] = model
    if xp:
        first[piexif.ImageIFD.XPKeywords] = tuple(f"{xp}\0".encode("utf-16-le"))
    details = {piexif.ExifIFD.DateTimeOriginal: "2023:06:14 09:30:00", piexif.ExifIFD.MakerNote: note}
    return piexif.dump({"0th": first, "Exif": details})


def iptc(*keywords, utf8=False):
    sets = [(1, 90, b"\x1b%G")] * utf8 + [
        (2, 0, b"\0\4"),
        *((2, 25, word) for word in keywords),
        (2, 90, b"Bern"),
    ]
    return b"".join(
        struct.pack(">BBBH", 0x1C, record, tag, len(value)) + value for record, tag, value in sets
    )


def resources(records, digest=None, more=()):
    parts = {0x404: records, 0x425: digest or hashlib.md5(records).digest(), 0x40B: b"odd", **dict(more)}
    return b"".join(
        struct.pack(">4sHHI", b"8BIM", key, 0, len(value)) + value + bytes(len(value) % 2)
        for key, value in parts.items()
    )


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def jpeg(*segments, exif=None, xmp=None, photoshop=None, shade=0):
    known = [(0xE1, b"", exif), (0xE1, XMP, xmp), (0xED, b"Photoshop 3.0\0", photoshop)]
    own = [segment(marker, signature + body) for marker, signature, body in known if body]
    plain = picture("JPEG", shade, optimize=True)
    return plain[:20] + b"".join([*own, *segments]) + plain[20:]


def multi_picture(second, *, after=(), **blocks):
    """A JPEG whose MPF index lists a second image after it. The segments in `after` follow the index."""

    def first(size, offset):
        tags = struct.pack(
            ">HHHI4sHHIIHHIII", 3, 0xB000, 7, 4, b"0100", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50, 0
        )
        entries = struct.pack(">IIIIIIII", 0x030000, size, 0, 0, 0, len(second), offset, 0)
        return jpeg(segment(0xE2, b"MPF\0MM\0*\0\0\0\x08" + tags + entries), *after, **blocks)

    draft = first(0, 0)
    return first(len(draft), len(draft) - draft.index(b"MPF\0") - 4) + second


def directory(*items):
    """The XMP with which Google's formats list what follows the image."""
    entries = "".join(
        f"<rdf:li rdf:parseType='Resource'><Container:Item Item:Semantic='{role}' Item:Length='{size}'/>"
        "</rdf:li>"
        for role, size in [("Primary", 0), *items]
    )
    listing = f"<Container:Directory><rdf:Seq>{entries}</rdf:Seq></Container:Directory>"
    return packet(listing, attributes="GCamera:MotionPhoto='1'")


def samsung(name, value):
    block = struct.pack("<HHI", 0, 0xA30, len(name)) + name + value
    table = b"SEFH" + struct.pack("<IIHHII", 106, 1, 0, 0xA30, len(block), len(block))
    return block + table + struct.pack("<I", len(table)) + b"SEFT"


def extended(main, extension):
    """A JPEG with Extended XMP in two parts, out of order."""
    guid = hashlib.md5(extension).hexdigest().upper()
    note = f"xmlns:xmpNote='http://ns.adobe.com/xmp/note/' xmpNote:HasExtendedXMP='{guid}'"
    head = b"http://ns.adobe.com/xmp/extension/\0" + guid.encode() + struct.pack(">I", len(extension))
    parts = [(100, extension[100:]), (0, extension[:100])]
    segments = [segment(0xE1, head + struct.pack(">I", offset) + part) for offset, part in parts]
    return jpeg(*segments, xmp=packet(main, attributes=note))


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(xmp=None, compressed=False, profiles=(), **options):
    info = PngImagePlugin.PngInfo()
    if xmp:
        info.add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=compressed)
    for name, data in profiles:
        info.add_text(f"Raw profile type {name}", f"\n{name}\n{len(data):8}\n{data.hex()}\n", zip=True)
    return picture("PNG", pnginfo=info, **options)


def tiff(tags=(), **options):
    info = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, value in dict(tags).items():
        info.tagtype[tag] = 7 if tag == 33723 else 1
        info[tag] = value
    return picture("TIFF", tiffinfo=info, **options)


def dng(**options):
    return tiff({50706: b"\1\4\0\0"}, **options)


def box(kind, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind + b"".join(parts)


def cr3(xmp):
    first = piexif.dump({"0th": {274: 6}})[6:]
    details = piexif.dump({"0th": {}, "Exif": {36867: "2023:06:14 09:30:00"}})[6:]
    canon = box(
        b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"), box(b"CMT1", first), box(b"CMT2", details)
    )
    embedded = box(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac"), xmp)
    return box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", canon) + embedded + box(b"mdat", bytes(range(99)))


def raf(preview):
    header = b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + struct.pack(
        ">6I", 108, len(preview), 0, 0, 108 + len(preview), 99
    )
    return header + preview + bytes(range(99))


def mrw():
    block = exif()[6:]
    return b"\0MRM" + struct.pack(">I4sI", len(block) + 8, b"\0TTW", len(block)) + block + bytes(range(99))


def crw():
    def heap(entries):
        data, table = b"", struct.pack("<H", len(entries))
        for tag, value in entries.items():
            table += struct.pack("<HII", tag, len(value), len(data))
            data += value
        return data + table + struct.pack("<I", len(data))

    details = heap(
        {0x180E: struct.pack("<III", 1686735000, 0, 0), 0x1810: struct.pack("<IIfi", 24, 16, 1, 90)}
    )
    entries = {0x2005: bytes(range(99)), 0x300A: details, 0x080A: b"Canon\0Canon PowerShot G2\0"}
    return b"II\x1a\0\0\0HEAPCCDR".ljust(26, b"\0") + heap(entries)


def jpeg_xl(*boxes):
    """The codestream is no picture, which only a decoder would notice."""
    parts = box(b"jxlp", b"\0\0\0\0\xff\x0a"), *boxes, box(b"jxlp", b"\x80\0\0\1", bytes(range(99)))
    return box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ") + b"".join(parts)


def gif(xmp):
    extension = b"!\xff\x0bXMP DataXMP" + xmp + b"\1" + bytes(range(255, -1, -1)) + b"\0"
    data = picture("GIF", **_two_frames())
    after_palette = 13 + 3 * (2 << (data[10] & 7))
    return data[:after_palette] + extension + data[after_palette:]


def psd(resources, layers=b"", packed=True):
    """Grey, with 16 rows of 24 pixels."""
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, 1, 16, 24, 8, 1)
    sections = b"".join(struct.pack(">I", len(each)) + each for each in (b"", resources, layers))
    pixels = b"\0\1" + b"\0\2" * 16 + b"\xe9\x80" * 16 if packed else b"\0\0" + b"\x80" * 24 * 16
    return header + sections + pixels


def _two_frames():
    return {"save_all": True, "append_images": [Image.new("RGB", (24, 16), "red")]}


def _samples():
    xmp = packet(bag("dc:subject", "Holiday"), attributes="exif:DateTimeOriginal='2023-06-14T09:30:00'")
    records = iptc(b"Holiday")
    gain_map = jpeg(xmp=packet(attributes="dc:format='gain map'"), shade=1)
    inside = {
        "bare.jpg": jpeg(),
        "camera.jpg": jpeg(exif=exif()),
        "edited.jpg": jpeg(exif=exif("Holiday"), xmp=xmp, photoshop=resources(records)),
        "progressive.jpg": picture("JPEG", progressive=True),
        "extended.jpg": extended(bag("dc:subject", "Holiday"), packet("<dc:source>depth</dc:source>")),
        "stereo.mpo": picture("MPO", **_two_frames()),
        "ultra-hdr.jpg": multi_picture(gain_map, exif=exif(), xmp=directory(("GainMap", len(gain_map)))),
        "index-first.jpg": multi_picture(gain_map, after=[segment(0xE1, XMP + xmp)]),
        "motion.jpg": jpeg(exif=exif(), xmp=directory(("MotionPhoto", len(VIDEO))))
        + b"camera's log " * 4
        + VIDEO,
        "micro-video.jpg": jpeg(xmp=packet(attributes=f"GCamera:MicroVideoOffset='{len(VIDEO)}'")) + VIDEO,
        "samsung.jpg": jpeg(exif=exif()) + samsung(b"MotionPhoto_Data", VIDEO),
        "padded.jpg": jpeg(exif=exif()) + bytes(300) + b"what the card held before",
        "bare.png": png(),
        "edited.png": png(xmp, exif=exif("Holiday")),
        "magick.png": png(profiles=[("xmp", xmp), ("iptc", resources(records)), ("exif", exif())]),
        "lossy.webp": picture("WEBP"),
        "lossless.webp": picture("WEBP", mode="RGBA", lossless=True),
        "edited.webp": picture("WEBP", xmp=xmp, exif=exif("Holiday")),
        "animated.webp": picture("WEBP", **_two_frames()),
        "bare.tif": tiff(),
        "edited.tif": tiff({700: xmp, 33723: records, 34377: resources(records)}),
        "pages.tif": picture("TIFF", compression="tiff_lzw", **_two_frames()),
        "big.tif": tiff(big_tiff=True),
        "motorola.tif": tiff(mode="I;16B"),
    }
    beside = {
        "photo.avif": picture("AVIF", xmp=xmp, exif=exif(), speed=10, max_threads=1),
        "photo.dng": dng(),
        "photo.cr3": cr3(xmp),
        "photo.raf": raf(jpeg(exif=exif(), xmp=xmp)),
        "photo.mrw": mrw(),
        "photo.crw": crw(),
        "photo.jxl": jpeg_xl(box(b"Exif", bytes(4), exif()[6:]), box(b"xml ", xmp)),
        "photo.gif": gif(xmp),
        "photo.bmp": picture("BMP"),
        "photo.psd": psd(resources(records, more={0x422: exif()[6:], 0x424: xmp})),
    }
    return inside, beside


# Files that take keywords themselves, and files that need a sidecar.
INSIDE, BESIDE = _samples()
SAMPLES = INSIDE | BESIDE


def saved(folder, name, data=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(SAMPLES[name] if data is None else data)
    return folder / name


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def words(photo, name="dc:subject", place=None):
    """One field's keywords, with | between the levels of a path."""
    fields = (field for field in photo.fields if field.name == name and place in (None, field.place))
    return ["|".join(keyword) for field in fields for keyword in field.keywords]


def edit_for(photo, *paths, add=(), remove=(), undo=False):
    """The edit that a library would make to predict these paths, such as "animal|dog"."""
    before = {identity(word) for record in photo.records.values() for word in record.predicted}
    gone = frozenset(before | set(map(identity, remove)))
    found = (keyword for field in photo.fields for keyword in field.keywords)
    keep = [keyword for keyword in found if not is_ours(keyword) and identity(keyword[-1]) not in gone]
    ours = tuple(tuple(path.split("|")) for path in paths)
    record = None if undo else Record("library", tuple(path[-1] for path in ours), tuple(remove), tuple(add))
    return Edit(ours, tuple(add), gone, tuple(dict.fromkeys([*keep, *((word,) for word in add)])), record)


def tag(path, *paths, mode="file", sidecar="photo.ext.xmp", **changes):
    photo = read(path)
    return write(photo, edit_for(photo, *paths, **changes), mode=mode, sidecar=sidecar)


def undo(path, mode="file"):
    return tag(path, mode=mode, undo=True)

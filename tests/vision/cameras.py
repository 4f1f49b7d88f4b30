"""Files as cameras write them, which no installed library can: DNG and tiled HEIC."""

import io
import struct
import subprocess

import numpy as np
import tifffile

from tests.support import program


def dng(scene, preview=None, orientation=1):
    """A Bayer mosaic of the scene, behind a first page that holds the preview."""
    linear = (np.asarray(scene) / 255) ** 2.2 * 65535
    mosaic = linear[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    xyz_to_srgb = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)
    camera = [
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Model"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [n for value in xyz_to_srgb for n in (value, 10000)]),
        (50728, "2I", 3, (1, 1) * 3),
    ]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        if preview:
            tiff.write(np.asarray(preview), subfiletype=1, subifds=1, extratags=camera, metadata=None)
        tags = pattern if preview else camera + pattern
        tiff.write(mosaic.astype(np.uint16), photometric="cfa", subfiletype=0, extratags=tags, metadata=None)
    return file.getvalue()


def box(kind, *parts, version=None, flags=0):
    body = b"".join(parts) if version is None else struct.pack(">I", version << 24 | flags) + b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), kind) + body


def heic(image):
    """One coded picture, by ImageMagick."""
    source = io.BytesIO()
    image.save(source, "PPM")
    command = [program("convert"), "ppm:-", "-quality", "40", "heic:-"]
    return subprocess.run(command, input=source.getvalue(), capture_output=True, check=True).stdout


def coded(image):
    """The decoder configuration and the coded data of a picture, and its size."""
    data = heic(image)
    configuration, media = data.index(b"hvcC") - 4, data.index(b"mdat") + 4
    length = int.from_bytes(data[configuration : configuration + 4])
    return data[configuration : configuration + length], data[media:], image.size


def tiled_heic(tiles, columns, thumbnail, turns=0):
    """A grid with a thumbnail, as phones write. The tiles and the thumbnail are `coded`."""
    count, (width, height) = len(tiles), tiles[0][2]
    size = (width * columns, height * (count // columns))
    layout = struct.pack(">4B2H", 0, 0, count // columns - 1, columns - 1, *size)
    items = [*tiles, thumbnail, (None, layout, size)]
    small, grid = count + 1, count + 2

    def meta(offset):
        entries, places, properties, links = [], [], [box(b"irot", bytes([turns]))], []
        for number, (configuration, data, extent) in enumerate(items, 1):
            kind = b"hvc1" if configuration else b"grid"
            entries.append(
                box(b"infe", struct.pack(">HH4sx", number, 0, kind), version=2, flags=number <= count)
            )
            places.append(struct.pack(">HHHII", number, 0, 1, offset, len(data)))
            offset += len(data)
            own = [*filter(None, [configuration]), box(b"ispe", struct.pack(">II", *extent), version=0)]
            indices = [len(properties) + 1 + i for i in range(len(own))] + [0x81] * (number > count)
            properties += own
            links.append(struct.pack(">HB", number, len(indices)) + bytes(indices))
        references = (
            box(b"dimg", struct.pack(f">HH{count}H", grid, count, *range(1, count + 1))),
            box(b"thmb", struct.pack(">3H", small, 1, grid)),
        )
        return box(
            b"meta",
            box(b"hdlr", struct.pack(">I4s13x", 0, b"pict"), version=0),
            box(b"pitm", struct.pack(">H", grid), version=0),
            box(b"iinf", struct.pack(">H", grid), *entries, version=0),
            box(b"iref", *references, version=0),
            box(b"iprp", box(b"ipco", *properties), box(b"ipma", struct.pack(">I", grid), *links, version=0)),
            box(b"iloc", struct.pack(">BBH", 0x44, 0, grid), *places, version=0),
            version=0,
        )

    start = box(b"ftyp", b"heic\0\0\0\0mif1heic")
    return start + meta(len(start) + len(meta(0)) + 8) + box(b"mdat", *(data for _, data, _ in items))

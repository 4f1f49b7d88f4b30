"""HEIC, through libheif. A phone's photo is a grid of some 48 tiles; its thumbnail costs less than one."""

import io
import struct
from collections.abc import Iterator

import pi_heif
from PIL import Image

from fuzzytagger.boxes import Box, first_body, walk_boxes
from fuzzytagger.vision.formats.preview import same_pixels, same_shape

QUARTER_TURNS = (1, 8, 3, 6)  # anticlockwise, as EXIF orientations


def read(data: bytes, size: int, pixel_limit: int) -> tuple[Image.Image, int]:
    """An image and its EXIF orientation."""
    file = pi_heif.open_heif(io.BytesIO(data))
    if file.size[0] * file.size[1] > pixel_limit:
        raise Image.DecompressionBombError
    if max(file.info["thumbnails"], default=0) >= size:
        try:
            if shortcut := _checked_thumbnail(_Items(data), file.size, size):
                return shortcut
        except (ValueError, LookupError, EOFError, RuntimeError, struct.error):
            pass  # the photo itself may still be sound
    return _pixels(file), 1  # libheif has turned it


def _pixels(file: pi_heif.HeifFile) -> Image.Image:
    image = Image.frombytes(file.mode, file.size, file.data, "raw", file.mode, file.stride)
    image.info["icc_profile"] = file.info.get("icc_profile")
    return image


def _checked_thumbnail(items: "_Items", shown: tuple[int, int], size: int) -> tuple[Image.Image, int] | None:
    """The thumbnail, if it agrees with three tiles from across the photo."""
    if not (items.tiles and items.thumbnails) or items.reshaped or len(items.turns) > 1:
        return None
    turns = max(items.turns, default=0)
    width, height = shown[::-1] if turns % 2 else shown
    thumbnail = items.decode(items.thumbnails[0])
    if min(thumbnail.size) < size or not same_shape(thumbnail.size, shown):
        return None
    across, down = thumbnail.width / width, thumbnail.height / height
    tile_size = items.open(items.tiles[0]).size
    columns = -(-width // tile_size[0])
    for share in (0.15, 0.5, 0.85):
        row, column = int(share * len(items.tiles) / columns), int(share * columns)
        left, top = column * tile_size[0], row * tile_size[1]
        right, bottom = min(left + tile_size[0], width), min(top + tile_size[1], height)
        tile = items.decode(items.tiles[row * columns + column]).crop((0, 0, right - left, bottom - top))
        box = (left * across, top * down, right * across - 1e-3, bottom * down - 1e-3)
        if not same_pixels(thumbnail.resize((8, 8), Image.Resampling.BOX, box), tile):
            return None
    return thumbnail, QUARTER_TURNS[turns]


class _Items:
    """The images in a file (ISO/IEC 23008-12), as they are stored.

    pi-heif decodes top-level images alone. So in our copy no item is hidden, a thumbnail or turned,
    and each is made the primary one when it is wanted.
    """

    def __init__(self, data: bytes) -> None:
        self.data = bytearray(data)
        self.tiles: list[int] = []
        self.thumbnails: list[int] = []
        self.turns: set[int] = set()
        self.reshaped = False
        meta = dict(self._boxes(first_body(self._boxes(range(len(data))), b"meta")[4:]))
        self._primary = slice(meta[b"pitm"].start + 4, meta[b"pitm"].stop)
        self._unhide(meta[b"iinf"])
        self._detach(meta[b"iref"])
        self._unturn(first_body(self._boxes(meta[b"iprp"]), b"ipco"))

    def open(self, item: int) -> pi_heif.HeifFile:
        self.data[self._primary] = item.to_bytes(self._primary.stop - self._primary.start)
        return pi_heif.open_heif(io.BytesIO(self.data))

    def decode(self, item: int) -> Image.Image:
        return _pixels(self.open(item))

    def _unhide(self, items: range) -> None:
        for _, entry in self._boxes(items[8 if self.data[items.start] else 6 :]):
            self.data[entry.start + 3] &= ~1

    def _detach(self, references: range) -> None:
        primary = int.from_bytes(self.data[self._primary])
        item = "I" if self.data[references.start] else "H"
        for kind, body in self._boxes(references[4:]):
            source, count = struct.unpack_from(f">{item}H", self.data, body.start)
            targets = struct.unpack_from(f">{item}H{count}{item}", self.data, body.start)[2:]
            if kind == b"dimg" and source == primary:
                self.tiles += targets
            elif kind == b"thmb" and primary in targets:
                self.thumbnails.append(source)
                self.data[body.start - 4 : body.start] = b"free"

    def _unturn(self, properties: range) -> None:
        for kind, body in self._boxes(properties):
            if kind == b"irot" and self.data[body.start] & 3:
                self.turns.add(self.data[body.start] & 3)
                self.data[body.start] = 0
            self.reshaped |= kind in (b"imir", b"clap")

    def _boxes(self, span: range) -> Iterator[Box]:
        return walk_boxes(lambda offset, size: bytes(self.data[offset : offset + size]), span)

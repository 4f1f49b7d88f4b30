"""The formats that we read. A file's name says whether to look at it, and its content says what it is."""

from enum import Enum, auto

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".dng"),
)
VIDEO_SUFFIXES = (".mov", ".mp4", ".m4v", ".3gp", ".3g2", ".avi", ".mkv", ".webm", ".mts", ".m2ts")
# Among files with one stem, `photo.xmp` belongs to the first of these. A new suffix must rank below
# the stills that are here already, or a sidecar in somebody's library would change its owner.
RANKED_SUFFIXES = (
    *RAW_SUFFIXES,
    *(".heic", ".heif", ".hif", ".avif", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    *(".tif", ".tiff", ".png", ".webp", ".jxl", ".psd", ".gif", ".bmp"),
    *VIDEO_SUFFIXES,
)
PHOTO_SUFFIXES = frozenset(RANKED_SUFFIXES)  # every file that we tag, so videos too
HEAD_BYTES = 1024  # what `format_of` needs
JPEG_XL_CODESTREAM = b"\xff\x0a"  # how a JPEG XL without boxes starts
PACKET_BYTES, PACKET_MARK = 188, b"G"  # the length of a transport stream's packets, and how each starts


class Format(Enum):
    JPEG = auto()
    PNG = auto()
    WEBP = auto()
    TIFF = auto()  # and the RAW formats that are TIFF inside
    HEIC = auto()
    AVIF = auto()
    CR3 = auto()
    RAF = auto()
    MRW = auto()
    CRW = auto()
    JPEG_XL = auto()
    GIF = auto()
    BMP = auto()
    PSD = auto()
    QUICKTIME = auto()  # MOV, MP4, M4V and 3GP
    AVI = auto()
    MATROSKA = auto()  # MKV and WebM
    TRANSPORT_STREAM = auto()  # MTS

    @property
    def is_video(self) -> bool:
        return self in (Format.QUICKTIME, Format.AVI, Format.MATROSKA, Format.TRANSPORT_STREAM)


_STARTS = {
    Format.JPEG: (b"\xff\xd8\xff",),
    Format.PNG: (b"\x89PNG\r\n\x1a\n",),
    Format.TIFF: (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"IIU\0", b"IIRO", b"IIRS", b"MMOR"),
    Format.RAF: (b"FUJIFILMCCD-RAW",),
    Format.MRW: (b"\0MRM",),
    Format.JPEG_XL: (JPEG_XL_CODESTREAM, b"\0\0\0\x0cJXL \r\n\x87\n"),
    Format.GIF: (b"GIF87a", b"GIF89a"),
    Format.PSD: (b"8BPS",),
    Format.MATROSKA: (b"\x1a\x45\xdf\xa3",),
}
_RIFF_KINDS = {b"WEBP": Format.WEBP, b"AVI ": Format.AVI}
# A file of boxes has the first of these of which it lists a brand. With none, it is a video.
_BRANDS = {
    Format.CR3: {b"crx "},
    Format.AVIF: {b"avif", b"avis"},
    Format.HEIC: {b"heic", b"heix", b"heim", b"heis", b"mif1", b"mif2", b"msf1"},
}
_OLD_QUICKTIME_BOXES = (b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")  # it had no `ftyp`
_BMP_HEADERS = (12, 16, 40, 52, 56, 64, 108, 124)  # the lengths of its versions


def format_of(head: bytes) -> Format | None:
    """By a file's first `HEAD_BYTES`."""
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(int.from_bytes(head[:4]), len(head)), 4)}
        return next((format for format, known in _BRANDS.items() if brands & known), Format.QUICKTIME)
    if head.startswith(b"RIFF"):
        return _RIFF_KINDS.get(head[8:12])
    if head.startswith(b"II") and head[6:14] == b"HEAPCCDR":
        return Format.CRW
    if head.startswith(b"BM") and int.from_bytes(head[14:18], "little") in _BMP_HEADERS:
        return Format.BMP
    if found := next((format for format, starts in _STARTS.items() if head.startswith(starts)), None):
        return found
    if head[4:8] in _OLD_QUICKTIME_BOXES:
        return Format.QUICKTIME
    return Format.TRANSPORT_STREAM if packet_layout(head) else None


def packet_layout(head: bytes) -> tuple[int, int] | None:
    """Where a transport stream's first packet starts, and the step to the next one."""
    layouts = ((0, PACKET_BYTES), (4, PACKET_BYTES + 4))  # AVCHD puts a time before each packet
    return next(((start, step) for start, step in layouts if head[start::step][:4] == PACKET_MARK * 4), None)

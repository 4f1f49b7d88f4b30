"""Small films, made from photos."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from tests.support import SAMPLES

RATE = 10
QUICK = {
    "libx264": {"preset": "veryfast", "x264-params": "scenecut=0"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:scenecut=0:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"preset": "12", "svtav1-params": "lp=1"},
}
MUXERS = {".m4v": "mp4", ".mts": "mpegts", ".m2ts": "mpegts"}  # where FFmpeg would guess another, or none
HLG, PQ, BT2020 = 18, 16, 9  # as ITU-T H.273 numbers them


def scene(subject, size=(320, 240)):
    if subject == "black":
        return Image.new("RGB", size)
    return Image.fromarray(SAMPLES[subject]()).convert("RGB").resize(size)


def film(path, scenes, codec="libx264", *, each=RATE, keyframes=5, prepare=None, muxing=None):
    """Each scene, a subject or an image, lasts for `each` frames. `prepare` may change the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    images = [scene(one) if isinstance(one, str) else one for one in scenes]
    with av.open(path, "w", MUXERS.get(path.suffix), container_options=muxing) as container:
        stream = container.add_stream(codec, RATE, QUICK.get(codec, {}))
        encoder = stream.cctx
        encoder.width, encoder.height = images[0].size
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        encoder.gop_size, encoder.bit_rate, encoder.thread_count = keyframes, 1_000_000, 1
        if codec == "libsvtav1":
            encoder.bit_rate = 0
        if prepare:
            prepare(stream)
        frames = [av.VideoFrame.from_image(image).reformat(format=encoder.pix_fmt) for image in images]
        _encode(container, stream, [frame for frame in frames for _ in range(each)])
    return path


def hdr_film(path, image, curve):
    """The image as BT.2408 places it in HDR: with its white at 203 candelas a square metre."""
    levels = np.asarray(image) / 255
    linear = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    light = 203 * linear @ to_bt2020.T + 1e-6
    if curve == PQ:
        power = (light / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        shown = light / 1000
        captured = shown / (shown @ [0.2627, 0.6780, 0.0593])[..., None] ** (0.2 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * captured - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(captured <= 1 / 12, np.sqrt(3 * captured), bright)
    frame = av.VideoFrame.from_ndarray(np.rint(65535 * signal).astype(np.uint16), "rgb48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace="BT2020", dst_color_range="MPEG")
    with av.open(path, "w") as container:
        stream = container.add_stream("libx265", RATE, QUICK["libx265"] | {"crf": "15"})
        encoder = stream.cctx
        encoder.width, encoder.height, encoder.pix_fmt = *image.size, "yuv420p10le"
        encoder.color_trc, encoder.color_primaries, encoder.colorspace = curve, BT2020, BT2020
        _encode(container, stream, [frame] * 2)
    return path


def _encode(container, stream, frames):
    for number, frame in enumerate(frames):
        frame.pts, frame.time_base = number, Fraction(1, RATE)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def lengthened(short, path, times):
    """Each of a film's groups of pictures is repeated so many times, which takes no encoding."""
    with av.open(short) as source, av.open(path, "w", MUXERS.get(path.suffix)) as target:
        groups, picture = [], source.streams.video[0]
        for packet in source.demux(picture):
            if packet.is_keyframe:
                groups.append([])
            if packet.size:
                groups[-1].append(packet)
        stream, start = target.add_stream_from_template(picture), 0
        for group in groups:
            for _ in range(times):
                for original in group:
                    packet, shift = av.Packet(bytes(original)), start - group[0].pts
                    packet.pts, packet.dts = original.pts + shift, original.dts + shift
                    packet.duration, packet.is_keyframe = original.duration, original.is_keyframe
                    packet.stream, packet.time_base = stream, picture.time_base
                    target.mux(packet)
                start += sum(original.duration for original in group)
    return path


def sound_only(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", 8000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    return path


def reference_movie(original, path, target):
    """A copy of a MOV whose track says that its pictures are in `target`, by a Macintosh alias."""
    name = target.name.encode()
    location = b"volume:" + str(target).lstrip("/").replace("/", ":").encode()
    location += bytes(len(location) % 2)
    alias = bytes(14) + b"\6volume".ljust(40, b"\0") + (bytes([len(name)]) + name).ljust(80, b"\0")
    alias += b"\0\1\0\1" + bytes(16)  # one folder up from the movie, and one down to the target
    alias += b"\0\2" + len(location).to_bytes(2) + location + b"\xff\xff\0\0"
    data = io.BytesIO(original.read_bytes())
    movie = data.getvalue().rindex(b"moov") - 4
    entry = data.getvalue().index(b"dref", movie) + 12
    rest = data.getvalue()[entry + 12 :]
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        start = data.getvalue().index(kind, movie) - 4
        data.seek(start)
        data.write((int.from_bytes(data.getvalue()[start : start + 4]) + len(alias) - 4).to_bytes(4))
    path.write_bytes(data.getvalue()[:entry] + (len(alias) + 8).to_bytes(4) + b"alis" + alias + rest)
    return path

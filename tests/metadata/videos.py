"""Small videos of every format, encoded by PyAV, and ways to give them what only cameras write."""

import io
import struct

import av
from PIL import Image

from tests.metadata.files import box

UTC_TIME = "2023-06-14T07:30:00Z"
BERN = (46.948, 7.4474)
TAGS = {"creation_time": UTC_TIME, "location": "+46.9480+007.4474/", "title": "Bears"}
APPLE_TAGS = {
    "creation_time": "2024-01-01T00:00:00Z",
    "com.apple.quicktime.creationdate": "2023-06-14T09:30:00+0200",
    "com.apple.quicktime.location.ISO6709": "+46.9480+007.4474+540.000/",
    "com.apple.quicktime.make": "Apple",
    "com.apple.quicktime.model": "iPhone 11",
    "com.apple.quicktime.content.identifier": "0A1B-2C3D",
}


def video(format, codec="mpeg4", tags=(), frames=3, shade=0, **options):
    """With no codec, it has only sound."""
    with av.open(data := io.BytesIO(), "w", format, container_options=options) as output:
        output.metadata.update(tags)
        if codec:
            stream = output.add_stream(codec, rate=25, width=32, height=32)
            stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
            stream.codec_context.thread_count = 1
            pictures = (Image.new("RGB", (32, 32), (40 * shade, 9 * index, 90)) for index in range(frames))
            content = list(map(av.VideoFrame.from_image, pictures))
        else:
            stream = output.add_stream("aac", rate=48000)
            content = [av.AudioFrame("fltp", "stereo", 9600)]
            content[0].sample_rate = 48000
            for plane in content[0].planes:
                plane.update(bytes(plane.buffer_size))
        for frame in [*content, None]:
            output.mux(stream.encode(frame))
    return data.getvalue()


def with_user_data(*boxes, tags=TAGS):
    """A MOV whose user data is these boxes. Its `moov` comes last, so nothing else moves."""
    data = video("mov", tags=tags).replace(b"udta", b"free")
    start = data.rindex(b"moov") - 4
    return data[:start] + box(b"moov", data[start + 8 :], box(b"udta", *boxes))


def chunk(kind, *parts):
    body = b"".join(parts)
    return kind + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def avi(*header_chunks, after=b""):
    """An AVI with further chunks in its header, and after its frames."""
    data = video("avi", "mjpeg")
    stop = 20 + int.from_bytes(data[16:20], "little")
    return chunk(b"RIFF", b"AVI ", chunk(b"LIST", data[20:stop], *header_chunks), data[stop:], after)


def avchd():
    """An MTS with the notes of a Sony camera before each picture."""
    notes = {
        0x18: b"\x04\x20\x23\x06",
        0x19: b"\x14\x09\x30\x00",
        0xB1: b"N\0\0\0",
        0xB2: struct.pack(">HH", 46, 1),
        0xB3: struct.pack(">HH", 56, 1),
        0xB4: struct.pack(">HH", 528, 10),
        0xB5: b"E\0\0\0",
        0xB6: struct.pack(">HH", 7, 1),
        0xB7: struct.pack(">HH", 26, 1),
        0xB8: struct.pack(">HH", 5064, 100),
        0xE0: b"\x01\x08\x30\x01",
        0xE4: b"DSC-",
        0xE5: b"HX9V",
    }
    table = bytes([len(notes)]) + b"".join(bytes([tag]) + value for tag, value in notes.items())
    message = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + table
    unit = b"\0\0\0\1\6\5" + bytes([len(message)]) + message.replace(b"\0\0\0", b"\0\0\3\0") + b"\x80"
    with (
        av.open(io.BytesIO(video("h264", "libx264")), format="h264") as plain,
        av.open(data := io.BytesIO(), "w", "mpegts", container_options={"mpegts_m2ts_mode": "1"}) as output,
    ):
        stream = output.add_stream_from_template(plain.streams[0])
        for index, old in enumerate(packet for packet in plain.demux() if packet.size):
            packet = av.Packet(unit + bytes(old))
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, old.time_base, index, index
            output.mux(packet)
    return data.getvalue()


# Each was recorded in Bern at `files.TAKEN`, though the AVI does not say where.
VIDEOS = {
    "iphone.mov": video("mov", tags=APPLE_TAGS, movflags="use_metadata_tags"),
    "plain.mov": video("mov", tags=TAGS),
    "plain.mp4": video("mp4", tags=TAGS),
    "fragments.mp4": video("mp4", tags=TAGS, movflags="frag_every_frame+empty_moov"),
    "phone.3gp": video("3gp", tags=TAGS),
    "compact.avi": avi(chunk(b"IDIT", b"WED JUN 14 09:30:00 2023\n\0")),
    "plain.mkv": video("matroska", tags=TAGS),
    "recorded.webm": video("webm", "libvpx", tags=TAGS, live="1"),
    "camcorder.mts": avchd(),
}

import struct

import pytest

from fuzzytagger.boxes import BadBoxSize, first_body, walk_boxes
from tests.metadata.files import box


def walk(data):
    return walk_boxes(lambda offset, size: data[offset : offset + size], range(len(data)))


def test_a_size_may_have_32_bits_or_64_or_reach_to_the_end():
    data = box(b"ftyp", b"one") + struct.pack(">I4sQ", 1, b"mdat", 19) + b"two" + b"\0\0\0\0freethree"
    found = [(kind, data[body.start : body.stop]) for kind, body in walk(data)]
    assert found == [(b"ftyp", b"one"), (b"mdat", b"two"), (b"free", b"three")]


@pytest.mark.parametrize("size", [1, 7, 12])
def test_a_box_that_does_not_fit_harms_none_before_it(size):
    data = box(b"meta", b"one") + struct.pack(">I4s", size, b"mdat") + b"two"
    assert first_body(walk(data), b"meta") == range(8, 11)
    with pytest.raises(BadBoxSize):
        list(walk(data))

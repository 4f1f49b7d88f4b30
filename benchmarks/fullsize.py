"""As many full-size JPEGs as a benchmark needs, from the few real ones."""

from benchmarks.support import DATA

ORIGINALS = DATA / "fullsize" / "images"


def distinct_jpegs(folder, count):
    """Each copy has other quantisation steps: pixels of its own, but still the camera's encoding."""
    folder.mkdir(parents=True)
    originals = [path.read_bytes() for path in sorted(ORIGINALS.glob("*.jpg"))]
    for number in range(count):
        variant, original = divmod(number, len(originals))
        data, position = bytearray(originals[original]), 2
        while data[position + 1] != 0xDB:
            position += 2 + int.from_bytes(data[position + 2 : position + 4])
        for step in range(variant.bit_length()):
            data[position + 6 + step] += variant >> step & 1
        (folder / f"{number:04}.jpg").write_bytes(data)
    return sorted(folder.iterdir())

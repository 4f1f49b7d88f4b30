"""From a file to its regions: the work of a worker."""

from dataclasses import replace
from pathlib import Path

from fuzzytagger.vision.decode import decode_frames
from fuzzytagger.vision.interface import FeatureSet
from fuzzytagger.vision.regions import Frame, Regions
from fuzzytagger.vision.sketch import sketch


def describe_file(source: Path | bytes, features: FeatureSet) -> Regions:
    frames: list[Frame] = []
    for seconds, image in decode_frames(source, features.size):
        sketched = b"" if frames else sketch(image)  # first, since a plugin may change the image in place
        regions = replace(features.describe(image), sketch=sketched)
        if seconds is None:
            return regions
        frames.append(Frame(seconds, regions))
    return Regions.of_film(frames)

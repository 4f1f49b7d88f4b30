"""A feature set for testing executors. It is quick, says who ran it, and misbehaves at certain greys."""

import os
import time

import numpy as np
from PIL import Image

from fuzzytagger.errors import TaggerError
from fuzzytagger.vision.regions import Regions

CRASH, SLEEP, SPIN, SLOW = 10, 20, 30, 40


class Probe:
    name, version, size = "probe", "probe-1", 8

    def prepare(self):
        pass

    def describe(self, image):
        level = image.getpixel((0, 0))[0]
        if level == CRASH:
            os._exit(139)
        if level == SLEEP:
            time.sleep(600)
        if level == SPIN:
            sum(range(10**12))  # never lets another thread run
        if level == SLOW:
            time.sleep(0.1)
        return Regions(np.array([[level, os.getpid()]]), np.zeros((1, 1), np.uint8))


class Shrinking(Probe):
    size = 32

    def describe(self, image):
        image.thumbnail((1, 1))
        return Regions(vectors=np.ones((1, 1)), layout=np.zeros((1, 1), np.uint8))


class HangingAtFilms(Probe):
    """Its worker stands still as soon as FFmpeg is asked for a film."""

    def describe(self, image):
        import av

        av.open = lambda *arguments, **options: time.sleep(600)
        return super().describe(image)


class Unloadable(Probe):
    def describe(self, image):
        raise TaggerError("the model is missing")


class Stillborn(Probe):
    def describe(self, image):
        os._exit(3)


def grey(folder, level):
    path = folder / f"{level}.png"
    Image.new("L", (8, 8), level).save(path)
    return path


def level_of(future):
    return int(future.result(90).vectors[0, 0])


def process_of(future):
    return int(future.result(90).vectors[0, 1])

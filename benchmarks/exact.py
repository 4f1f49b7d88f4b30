"""The default feature set as it would be with no shortcut: fp32, and no token merged."""

from functools import cached_property

import numpy as np

from benchmarks import baseline
from fuzzytagger.vision.siglip.features import Siglip


class Exact(Siglip):
    """Only the pooling head is shared with the product. A test holds that to the original."""

    name, version = "fp32", "1"

    def prepare(self):
        super().prepare()
        baseline.build()

    @cached_property
    def _encoder(self):
        return baseline.Baseline()

    def describe(self, image):
        tokens, _ = self._encoder.encode(image)
        return self._image.pool(tokens, np.arange(len(tokens)))

"""A photo's vectors in brief, so that a search can compare a text or a photo with a whole library.

Shapes: N photos, R regions with the whole photo as the first, T targets.
"""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger.model.blobs import SHARPNESS
from fuzzytagger.model.vocabulary import vectors as text_vectors
from fuzzytagger.vision.regions import unit

Floats = NDArray[np.float32]

FITTED = Path(__file__).with_name("descriptions.npz")
# The codes lose part of what makes a region fit a text. On COCO's training split, adding this much to the
# estimated cosines gives a cut-off the same precision as the true ones do.
SHORTFALL = 0.004


class Fitted(NamedTuple):
    """What `python -m calibration.descriptions` fits, on COCO's training split and a list of gibberish."""

    encoder: Floats  # (features, codes): from a region's remainder to codes that fit in eight bits
    decoder: Floats  # (codes, features): back again
    typical_photo: Floats  # (features,): the mean of the photos' unit vectors
    gibberish: Floats  # (features,): the direction of texts that mean nothing


@cache
def fitted() -> Fitted:
    with np.load(BytesIO(FITTED.read_bytes())) as arrays:
        return Fitted(*(arrays[name].astype(np.float32) for name in Fitted._fields))


@cache
def rivals() -> Floats:
    """(rivals, features): the shipped texts, with which a description competes in any library."""
    return unit(np.stack(list(text_vectors.read(text_vectors.SHIPPED).values())))


@cache
def _mean_rival() -> Floats:
    return np.asarray(rivals().mean(axis=0))


def centred(texts: Floats) -> Floats:
    """Texts without what all texts share. No membership changes, and the codes need not keep that part."""
    return texts - _mean_rival()


def split(vectors: Floats) -> tuple[Floats, Floats]:
    """The regions of photos' unit vectors, as a multiple of the whole (N, R - 1) and a remainder."""
    along = np.einsum("nrf,nf->nr", vectors[:, 1:], vectors[:, 0])
    return along, vectors[:, 1:] - along[..., None] * vectors[:, :1]


class WholeSummaries:
    """For any feature set: the whole photo's vector. `form` is the type and shape of a photo's vectors."""

    version = 0

    def __init__(self, form: np.dtype[Any]) -> None:
        self.dtype = np.dtype(self._fields(form), align=True)

    def summarise(self, vectors: NDArray[Any]) -> NDArray[np.void]:
        summaries = np.zeros(len(vectors), self.dtype)
        summaries["whole"] = vectors[:, 0]
        lengths = np.linalg.norm(vectors[:, 0].astype(np.float32), axis=1)
        summaries["scale"] = 1 / np.where(lengths > 0, lengths, 1)
        return summaries

    def whole_cosines(self, summaries: NDArray[np.void], targets: Floats) -> Floats:
        """(T, N) for targets (T, features)."""
        return np.asarray(_products(summaries["whole"], targets) * summaries["scale"])

    def _fields(self, form: np.dtype[Any]) -> list[tuple[Any, ...]]:
        return [("whole", form.base, form.shape[-1:]), ("scale", np.float32)]


class RegionSummaries(WholeSummaries):
    """For SigLIP: also each region roughly, and how well the rivals fit it."""

    def __init__(self, form: np.dtype[Any]) -> None:
        super().__init__(form)
        self.version = _version()

    def summarise(self, vectors: NDArray[Any]) -> NDArray[np.void]:
        summaries, regions = super().summarise(vectors), unit(vectors)
        summaries["along"], remainders = split(regions)
        codes = remainders.reshape(-1, regions.shape[-1]) @ fitted().encoder
        summaries["codes"] = np.rint(codes).clip(-127, 127).reshape(summaries["codes"].shape)
        weights = SHARPNESS * regions.reshape(-1, regions.shape[-1]) @ centred(rivals()).T
        summaries["rivalry"] = np.log(np.exp(weights, out=weights).sum(axis=1)).reshape(len(regions), -1)
        return summaries

    def region_cosines(self, summaries: NDArray[np.void], texts: Floats) -> Floats:
        """(T, R, N) for centred texts (T, features). All but the whole photo's are estimates."""
        whole = self.whole_cosines(summaries, texts)[:, None]
        remainders = _products(summaries["codes"], texts @ fitted().decoder.T).swapaxes(1, 2)
        return np.concatenate([whole, whole * summaries["along"].T + remainders + SHORTFALL], axis=1)

    def _fields(self, form: np.dtype[Any]) -> list[tuple[Any, ...]]:
        regions = form.shape[0]
        return [
            *super()._fields(form),
            ("along", np.float32, (regions - 1,)),
            ("codes", np.int8, (regions - 1, len(fitted().decoder))),
            ("rivalry", np.float32, (regions,)),  # the logarithm of the sum of the rivals' weights
        ]


@cache
def _version() -> int:
    return xxhash.xxh32_intdigest(FITTED.read_bytes() + text_vectors.SHIPPED.read_bytes(), seed=SHARPNESS)


def _products(vectors: NDArray[Any], targets: Floats) -> Floats:
    """(T, ...) for vectors (..., features). A product of matrices would start threads within the scan's."""
    return np.asarray(np.vecdot(vectors.astype(np.float32), targets[:, *[None] * (vectors.ndim - 1)]))

"""Any kind of pixel to a small image in 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms


def reduced_rgb(image: Image.Image, size: int) -> Image.Image:
    """Reduced by a whole factor, to no less than twice `size`: what remains is for a better filter to do."""
    profile = image.info.get("icc_profile")
    image = _eight_bits(image)
    if (factor := min(image.size) // (2 * size)) > 1:
        image = image.reduce(factor)
    if image.mode == "RGBA":
        image = _opaque(image)
    if isinstance(profile, bytes) and (transform := _to_srgb(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def srgb_levels(light: NDArray[np.floating[Any]]) -> NDArray[np.uint8]:
    """From linear light, in which white is 1 (IEC 61966-2-1)."""
    light = light.clip(0, 1)
    curved = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * curved), np.uint8)


def _eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # Pillow itself would clip, and leave a white frame
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("I", "F"):  # these have no agreed white
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        values -= min(values.min(), 0)
        return Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _opaque(image: Image.Image) -> Image.Image:
    """On white, unless what is drawn is itself so light that it would vanish."""
    counts = image.convert("L").histogram(image.getchannel("A"))
    light = sum(counts[232:]) > 0.9 * sum(counts)
    background = Image.new("RGB", image.size, "black" if light else "white")
    background.paste(image, mask=image)
    return background


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to do. Like viewers, it ignores a profile that is damaged or doesn't fit."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "L" or "sRGB" in (source.profile.profile_description or ""):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None

"""Which weights we use, and where they lie once they are converted."""

import json
import logging
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.places import cache_folder

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
TENSORS, TOKENIZER = "model.safetensors", "tokenizer.model"
SHA256 = {
    TENSORS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    TOKENIZER: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
}
VERSION = "siglip2-b16-1"  # of the vectors, and so of everything that makes them
# Xet, the hub's other way to download, has telemetry of its own.
NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}

SIDE, PATCH, WIDTH, HEADS, LAYERS, TEXT_LENGTH = 224, 16, 768, 12, 12, 64
GRID = SIDE // PATCH
# How many of the 196 tokens go on from a layer's attention. Merging any earlier, or harder, costs keywords.
MERGES = {3: 144, 6: 112, 8: 84}
REGIONS = 6


def converted(source: Path | None) -> Path:
    """The folder of the converted model, made first if need be: from `source`, or else from a download."""
    folder = cache_folder() / VERSION
    if not folder.is_dir():
        _install(folder, source)
    return folder


def _install(folder: Path, source: Path | None) -> None:
    from fuzzytagger.processes import spawn

    # A process of its own gives its memory back, and is the only one that ever loads a network client.
    arguments = ("fuzzytagger.vision.siglip.install", str(folder), str(source or ""))
    failure = "its conversion was stopped, perhaps for lack of memory."
    with spawn(*arguments, variables={**NO_TELEMETRY, "HF_HUB_VERBOSITY": "error"}) as child:
        try:
            for report in map(json.loads, child.stdout or ()):
                failure = report.get("failure", failure)
                if "note" in report:
                    logging.getLogger(__name__).info(report["note"])
        except BaseException:
            child.kill()
            raise
    if not folder.is_dir():
        raise TaggerError(f"The image model is not installed: {failure}")

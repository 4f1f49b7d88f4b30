"""Which weights we use, and where they lie once they are converted."""

import logging
import os
import subprocess
import sys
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

SIDE, PATCH, WIDTH, HEADS, LAYERS, TEXT_LENGTH = 224, 16, 768, 12, 12, 64
GRID = SIDE // PATCH
# How many of the 196 tokens go on from a layer's attention. Merging any earlier, or harder, costs keywords.
MERGES = {3: 144, 6: 112, 8: 84}


def converted(source: Path | None) -> Path:
    """The folder of the converted model, made first if need be: from `source`, or else from a download."""
    folder = cache_folder() / VERSION
    if not folder.is_dir():
        _install(folder, source)
    return folder


def _install(folder: Path, source: Path | None) -> None:
    # A process of its own gives its gigabyte back, and is the only one that ever loads a network client.
    command = [sys.executable, "-P", "-m", "fuzzytagger.vision.siglip.install", folder, source or ""]
    environment = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as child:
        try:
            failure = "its conversion was stopped; it needs 1 GB of memory"
            for line in child.stdout or ():
                kind, _, text = line.rstrip().partition(" ")
                if kind == "failed":
                    failure = text
                else:
                    logging.getLogger(__name__).info(text)
        finally:
            child.kill()
    if not folder.is_dir():
        raise TaggerError(f"The image model is not installed: {failure}")

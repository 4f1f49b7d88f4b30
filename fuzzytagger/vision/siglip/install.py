"""The program that fetches and converts the weights. It reports to its parent on standard output."""

import hashlib
import json
import os
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.places import expand_home
from fuzzytagger.processes import parent_streams
from fuzzytagger.storage import sync_folder
from fuzzytagger.vision.siglip.convert import convert
from fuzzytagger.vision.siglip.weights import REPOSITORY, REVISION, SHA256

ADVICE = (
    f"Download {' and '.join(SHA256)} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "into a folder, and name that folder as `weights` in the settings."
)


def install(folder: Path, source: Path | None, note: Callable[[str], None]) -> None:
    """The folder appears whole or not at all, however many start this and wherever they are stopped."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        source = source or download(note)
        check(source)
        note("Converting the image model for this computer. This happens once.")
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            convert(source, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        sync_folder(folder.parent)


def download(note: Callable[[str], None]) -> Path:
    """The folder of the original files in Hugging Face's cache."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    for name in SHA256:
        path = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
        if not isinstance(path, str):
            note(f"Downloading {name} of SigLIP 2 (1.5 GB in all) from huggingface.co, once.")
            # The client neither resumes nor removes what a killed download leaves.
            for part in Path(constants.HF_HUB_CACHE).glob(f"*/blobs/{SHA256[name]}*.incomplete"):
                part.unlink()
            try:
                path = hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)
            except Exception as error:  # the client lets its transports' own errors through
                cause = cause_of(error).splitlines()[0].split(". ")[0]
                raise TaggerError(f"the download failed ({cause}). Try again, or: {ADVICE}") from error
    return Path(str(path)).parent


def check(source: Path) -> None:
    """Other weights would run just as well, and give wrong keywords."""
    for name, digest in SHA256.items():
        path = source / name
        if not path.is_file():
            raise TaggerError(f"{path} is missing. {ADVICE}")
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                raise TaggerError(f"{path.resolve()} is damaged, or is another model. Delete it. {ADVICE}")


def main(folder: str, source: str) -> None:
    from_parent, to_parent = parent_streams()

    def report(**message: str) -> None:
        to_parent.write(json.dumps(message).encode() + b"\n")
        to_parent.flush()

    def end_with_parent() -> None:
        os.read(from_parent.fileno(), 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        weights = expand_home(source, "weights") if source else None
        install(Path(folder), weights, lambda text: report(note=text))
    except TaggerError as error:
        report(failure=str(error))
    except OSError as error:
        report(failure=f"{error.filename or folder}: {cause_of(error)}")
    os._exit(0)  # the other thread is still reading, and would hold up a tidy exit


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The program that fetches and converts the weights. It reports to its parent on standard output."""

import hashlib
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from filelock import FileLock

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.storage import sync_folder
from fuzzytagger.vision.siglip.convert import convert
from fuzzytagger.vision.siglip.weights import REPOSITORY, REVISION, SHA256

ADVICE = (
    f"Download {' and '.join(SHA256)} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "into a folder, and name that folder as `weights` in the settings."
)


def install(folder: Path, source: Path | None) -> None:
    """The folder appears whole or not at all, however many start this and wherever they are stopped."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        source = source or download()
        check(source)
        print("note Converting the image model for this computer. This happens once.", flush=True)
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            convert(source, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        sync_folder(folder.parent)


def download() -> Path:
    """The folder of the original files in Hugging Face's cache."""
    from huggingface_hub import hf_hub_download, logging, try_to_load_from_cache

    logging.set_verbosity_error()
    for name in SHA256:
        path = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
        if not isinstance(path, str):
            print(
                f"note Downloading {name} of SigLIP 2 (1.5 GB in all) from huggingface.co, once.", flush=True
            )
            try:
                path = hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)
            except Exception as error:  # the client lets its transports' own errors through
                cause = cause_of(error).splitlines()[0].split(". ")[0]
                raise TaggerError(f"the download failed ({cause}). Try again, or: {ADVICE}") from error
    return Path(path).parent


def check(source: Path) -> None:
    """Other weights would run just as well, and give wrong keywords."""
    for name, digest in SHA256.items():
        path = source / name
        if not path.is_file():
            raise TaggerError(f"{path} is missing. {ADVICE}")
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                raise TaggerError(f"{path.resolve()} is damaged, or is another model. Delete it. {ADVICE}")


def end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        install(Path(sys.argv[1]), Path(sys.argv[2]).expanduser() if sys.argv[2] else None)
    except TaggerError as error:
        print("failed", error, flush=True)
    except OSError as error:
        print("failed", f"{error.filename or sys.argv[1]}: {cause_of(error)}", flush=True)

"""Sixty queries as people type them, asked of the `tagger` command. Those that miss are listed."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support import TAGGER, table, tagger
from benchmarks.typed_library import assemble


def rows_of(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def meant_by(meaning, truths):
    choices = [set(choice.split("+")) for choice in meaning.split("|")]
    return {path for path, true in truths.items() if any(choice <= true for choice in choices)}


def is_met(kind, found, meant):
    right = len(found & meant)
    return found == meant if kind == "exact" else right >= 0.75 * len(found) and right >= len(meant) / 3 > 0


def main():
    with TemporaryDirectory() as folder:
        root, home = Path(folder).resolve() / "Pictures", Path(folder) / "home"
        photos, labels = assemble(root), dict(rows_of("typed_labels.tsv"))
        truths = {
            str(path): true | {label for label, files in labels.items() if file in files.split()}
            for path, (file, true) in photos.items()
        }
        tagger(home, "tag", root)
        queries, misses = rows_of("typed_queries.tsv"), []
        for query, kind, meaning in queries:
            environment = os.environ | {"FUZZYTAGGER_HOME": str(home)}
            run = subprocess.run(
                [TAGGER, "search", *query.split()], env=environment, capture_output=True, text=True
            )
            found, meant = set(run.stdout.splitlines()), meant_by(meaning, truths)
            if not is_met(kind, found, meant):
                misses.append(
                    (query, len(meant), len(found), len(found & meant), " ".join(run.stderr.split()))
                )
    table(["missed", "meant", "found", "right", "standard error"], misses)
    print(f"{len(queries) - len(misses)} of {len(queries)} give what was meant, on {len(truths)} photos.")


if __name__ == "__main__":
    main()

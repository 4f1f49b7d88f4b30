"""Our own table of the names that the data lacks, or gives in a form that nobody uses."""

import csv
from collections.abc import Mapping

from fuzzytagger.geography.building.naming import Naming, read_data_lines


def read_usual_names() -> dict[str, Naming]:
    """The table's rows, by the key of their area."""
    namings = {}
    for row in csv.DictReader(read_data_lines("usual_names.tsv"), delimiter="\t", restval=""):
        key, english, others = row.pop("key"), row.pop("en"), row.pop("others")
        labels = {language: name or english for language, name in row.items()}
        namings[key] = Naming(english, labels, set(filter(None, others.split(", "))))
    return namings


def apply_usual_names(namings: Mapping[str, Naming]) -> None:
    """The table's names become the labels. The names that they replace can still be searched for."""
    for key, usual in read_usual_names().items():
        if naming := namings.get(key):
            naming.others = naming.all_names() | usual.others
            naming.english = usual.english
            naming.labels |= usual.labels

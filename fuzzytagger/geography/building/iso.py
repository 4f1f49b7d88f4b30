"""The ISO 3166 names of countries and their subdivisions, and their translations, from pycountry."""

import gettext
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pycountry

from fuzzytagger.geography.building.naming import Naming
from fuzzytagger.geography.building.sources import Country

# Some languages are translated only under the name of a country.
LOCALE_LANGUAGES = {"nb_NO": "nb", "zh_CN": "zh"}


@dataclass(frozen=True)
class Subdivision:
    code: str
    has_parent: bool
    naming: Naming


class _NoTranslation(gettext.NullTranslations):
    """Tells a missing translation from one that is the same as the original."""

    def gettext(self, message: str) -> str:
        return ""


def name_country(key: str, country: Country) -> Naming:
    naming = Naming(country.name)
    record = pycountry.countries.get(alpha_2=key)
    # The common name is last, so that its translations become the labels.
    for kind in ("official_name", "name", "common_name"):
        if original := getattr(record, kind, None):
            translations = _translations("iso3166-1", original)
            for names in [_split(original), *translations.values()]:
                naming.others.update(names)
            naming.labels |= _labels(translations)
    return naming


def read_subdivisions(countries: dict[str, Country]) -> dict[str, list[Subdivision]]:
    """The subdivisions of each country. ISO names them in the country's own language."""
    subdivisions = defaultdict(list)
    for record in pycountry.subdivisions:
        own_names = _split(record.name) or [record.name]
        translations = _translations("iso3166-2", record.name)
        translations.setdefault(countries[record.country_code].language, own_names)
        english = translations.get("en", own_names)[0]
        naming = Naming(english, _labels(translations), set(own_names).union(*translations.values()))
        subdivisions[record.country_code].append(Subdivision(record.code, bool(record.parent_code), naming))
    return subdivisions


@cache
def _catalogues(domain: str) -> dict[str, gettext.GNUTranslations]:
    catalogues = {}
    for path in sorted(Path(pycountry.LOCALES_DIR).glob(f"*/LC_MESSAGES/{domain}.mo")):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)
        catalogue.add_fallback(_NoTranslation())
        locale = path.parent.parent.name
        catalogues[LOCALE_LANGUAGES.get(locale, locale)] = catalogue
    return catalogues


def _translations(domain: str, original: str) -> dict[str, list[str]]:
    """The names that each locale has for an ISO name."""
    texts = {locale: catalogue.gettext(original) for locale, catalogue in _catalogues(domain).items()}
    return {locale: names for locale, text in texts.items() if (names := _split(text))}


def _labels(translations: dict[str, list[str]]) -> dict[str, str]:
    """The first name in each language with a two-letter code. English comes from GeoNames."""
    return {code: names[0] for code, names in translations.items() if len(code) == 2 and code != "en"}


def _split(text: str) -> list[str]:
    """The names in an entry such as "Wales [Cymru GB-CYM]", without codes and remarks.

    What follows a comma, as in "Madrid, Comunidad de", is a remark too.
    """
    text = re.sub(r"\(.*?\)|\b[A-Z]{2}-\w{1,3}\b|[*†]", "", text)
    parts = (part.partition(",")[0] for part in re.split(r"[\[\];/]", text))
    return [" ".join(part.split()) for part in parts if part.strip()]

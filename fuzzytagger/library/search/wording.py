"""The words of plain typing that are no keywords, by language. English always counts. All are folded."""

from typing import NamedTuple


class Wording(NamedTuple):
    months: list[str]
    seasons: list[str]  # from spring on; a slash stands between two names of one
    filler: list[str]  # it is dropped
    describing: list[str]  # it says what a picture shows, even if some title or folder has it too
    negations: list[str]  # they stand for `not`
    videos: list[str]  # they stand for `is:video`

    @classmethod
    def of(cls, *lists: str) -> "Wording":
        """Spaces separate the entries of each list, and an underscore joins the words of one."""
        return cls(*([entry.replace("_", " ") for entry in each.split()] for each in lists))


_WORDINGS = {
    "en": (
        "january february march april may june july august september october november december",
        "spring summer autumn/fall winter",
        """a an the my our some all any me of in at on from with by near to for during around but &
        photo photos picture pictures pic pics image images shots taken find show_me
        i we took is was were where""",
        """man men woman women lady guy boy boys girl girls someone somebody
        red green blue yellow black white brown grey gray pink purple golden
        big large small little old young two three four five 2 3 4 5""",
        "without except excluding other_than no",
        "video videos movies",
    ),
    "de": (
        "januar/janner februar marz/maerz april mai juni juli august september oktober november dezember",
        "fruhling/fruhjahr sommer herbst winter",
        """der die das den dem des ein eine einem einen einer mein meine unser unsere alle und
        von vom im am an auf aus mit bei beim zu zum zur foto fotos bild bilder""",
        """mann manner frau frauen junge madchen rot rote roter rotes grun grune gruner grunes
        blau blaue blauer blaues schwarz schwarze schwarzer schwarzes weiss weisse weisser weisses""",
        "ohne ausser nicht",
        "filme",
    ),
    "fr": (
        "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
        "printemps ete automne hiver",
        """le la les un une des du de mon ma mes nos et a au aux en dans sur avec chez
        photo photos image images""",
        "homme hommes femme femmes garcon fille rouge vert verte bleu bleue jaune noir noire blanc blanche",
        "sans sauf",
        "films",
    ),
    "es": (
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "primavera verano otono invierno",
        "el la los las un una unos unas de del mi mis y a al en con por foto fotos imagen imagenes",
        "hombre hombres mujer mujeres chico chica rojo roja verde azul amarillo negro negra blanco blanca",
        "sin excepto",
        "peliculas",
    ),
}


def wordings(language: str) -> list[Wording]:
    return [Wording.of(*_WORDINGS[each]) for each in dict.fromkeys(("en", language)) if each in _WORDINGS]

"""A query in words, so that the owner can see how it was read."""

from fuzzytagger.index.query.tree import (
    And,
    Described,
    Fact,
    In,
    Is,
    Months,
    Not,
    Or,
    Phrase,
    Query,
    Rated,
    Rejected,
    Suffixed,
    Taken,
    Word,
)

_KINDS = {
    "place": "place",
    "person": "person",
    "text": "title or caption",
    "folder": "folder name",
    "name": "file name",
    "camera": "camera or lens",
}


def said(query: Query) -> str:
    match query:
        case Word(text):
            return f"keyword “{text}”"
        case Phrase(words):
            return f"keyword “{' '.join(words)}”"
        case Fact(text, kinds):
            return f"“{text}” ({', '.join(_KINDS[kind] for kind in kinds) or 'found nowhere'})"
        case Described(phrase):
            return f"description “{phrase}”"
        case Taken(first, last) if first == last:
            return f"date {first}"
        case Taken(first, last):
            return "date" + (f" from {first}" if first else "") + (f" up to {last}" if last else "")
        case Months(name, _, is_season, day):
            return f"{'season' if is_season else 'day' if day else 'month'} “{name}”"
        case Rated(least, most):
            return f"rating {least}" + (f" to {most}" if most != least else "")
        case In(folder):
            return f"folder “{folder}”"
        case Is(name) | Suffixed(name):
            return f"is:{name}"
        case Rejected(text):
            return f"rejected “{text}”"
        case Not(part):
            return f"not {_as_part(part, query)}"
        case And(parts) | Or(parts) if parts:
            return (" and " if isinstance(query, And) else " or ").join(
                _as_part(part, query) for part in parts
            )
    return "every photo"


def _as_part(part: Query, whole: Query) -> str:
    needs_brackets = isinstance(part, And | Or) and type(part) is not type(whole)
    return f"({said(part)})" if needs_brackets else said(part)

"""From the text of a query to its tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.query.tree import (
    CONDITIONS,
    FACT_PREFIXES,
    And,
    Anywhere,
    Fact,
    In,
    Is,
    Not,
    Query,
    Rated,
    Rejected,
    Taken,
    Typed,
    Word,
    all_of,
    any_of,
)

MOST_TOKENS = 1000
MOST_DEPTH = 50
LONGEST_PHRASE = 5  # words that are tried together as one keyword, name or date, without quotes

OPERATORS = ("and", "or", "not")
PREFIXES = {  # each with an example
    "any": "cat",
    "keyword": "Rex",
    "place": "Paris",
    "person": "Anna",
    "text": "harbour",
    "name": "IMG_0412",
    "camera": "nikon",
    "rating": "4..5",
    "date": "2023",
    "in": "Holidays",
    "is": "untagged",
    "rejected": "dog",
}
_NO_OPERAND = ("and", "or", ")", "end")  # the kinds of token with which no part of a query starts
_TOKEN = re.compile(
    rf"""(?P<sign>[()] | (?<![^\s(])-(?=[^\W\d]|["“„(]))
      | (?:(?P<filter>{"|".join(PREFIXES)}):\s*)?
        (?: ["“„] (?P<quoted>(?:\\["\\“”]|[^"“”])*) (?P<closed>["“”])? | (?P<bare>[^\s()]+) )""",
    re.VERBOSE | re.IGNORECASE,
)


class QueryError(TaggerError):
    def __init__(self, query: str, position: int, cause: str) -> None:
        start = max(0, position - 50)
        shown = re.sub(r"\s", " ", query[start : start + 78])
        super().__init__(f"{cause}\n  {shown}\n  {' ' * (position - start)}^")
        self.position, self.cause = position, cause


class Token(NamedTuple):
    kind: str  # a bracket, a minus, an operator, a filter's name, "quoted", "bare" or "end"
    text: str
    position: int
    end: int


def quote(text: str) -> str:
    return '"' + re.sub(r'(["\\“”])', r"\\\1", text) + '"'


def quote_if_needed(text: str) -> str:
    return text if text.isalnum() and text.lower() not in OPERATORS else quote(text)


def parse(
    text: str,
    is_term: Callable[[str], bool],
    is_filler: Callable[[str], bool] = lambda word: False,
    is_negation: Callable[[str, str], bool] = lambda word, following: False,
) -> Query:
    """`not` binds tightest, then `and` (or a space), then `or`. `is_term` finds words that go together."""
    parser = Parser(text, is_term, is_filler, is_negation)
    query = And(()) if parser.token.kind == "end" else parser.either(0)
    if parser.token.kind != "end":
        raise parser.error("This bracket closes nothing.")
    return query


class Parser:
    def __init__(
        self,
        text: str,
        is_term: Callable[[str], bool],
        is_filler: Callable[[str], bool],
        is_negation: Callable[[str, str], bool],
    ) -> None:
        self.text, self.is_term, self.is_filler, self.is_negation = text, is_term, is_filler, is_negation
        self.tokens, self.at = _tokens(text), 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def error(self, cause: str, token: Token | None = None) -> QueryError:
        return QueryError(self.text, (token or self.token).position, cause)

    def take(self, kind: str) -> bool:
        found = self.token.kind == kind
        self.at += found
        return found

    def either(self, depth: int) -> Query:
        parts = [self.all(depth)]
        while self.take("or"):
            parts.append(self.all(depth))
        return any_of(parts)

    def all(self, depth: int) -> Query:
        parts = [self.one(depth)]
        while self.take("and") or self.token.kind not in ("or", ")", "end"):
            parts.append(self.one(depth))
        return all_of(parts)

    def one(self, depth: int) -> Query:
        token = self.token
        if depth > MOST_DEPTH:
            raise self.error(f"The query is nested more than {MOST_DEPTH} deep.")
        if self.take("not") or self.take("-"):
            return self.negated(depth + 1)
        if self.take("("):
            inner = self.either(depth + 1)
            if not self.take(")"):
                raise self.error("This bracket is never closed.", token)
            return inner
        if token.kind == "bare":
            typed = self.phrase()
            is_negation = self.token.kind not in _NO_OPERAND and self.is_negation(typed.text, self.token.text)
            return self.negated(depth + 1) if is_negation else typed
        if token.kind in _NO_OPERAND or not token.text.strip():
            raise self.error("A word is missing here.")
        self.at += 1
        if token.kind == "quoted":
            return Typed(token.text, (token.position, token.end), is_quoted=True)
        return self.prefixed(token)

    def negated(self, depth: int) -> Not:
        """`not in Paris` excludes Paris, and not the filler before it."""
        while True:
            part = self.one(depth)
            is_filler = isinstance(part, Typed) and not part.is_quoted and self.is_filler(part.text)
            if not is_filler or self.token.kind in _NO_OPERAND:
                return Not(part)

    def prefixed(self, token: Token) -> Query:
        match token.kind:
            case "date":
                return self.dates(token)
            case "rating":
                return self.ratings(token)
            case "any":
                return Anywhere(token.text)
            case "keyword":
                return Word(token.text)
            case "rejected":
                return Rejected(token.text)
            case "in":
                return In(token.text)
            case "is" if token.text.lower() in CONDITIONS:
                return Is(token.text.lower())
            case "is":
                raise self.error(f"`is:` takes {', '.join(CONDITIONS)}.", token)
        return Fact(token.text, FACT_PREFIXES[token.kind])

    def phrase(self) -> Typed:
        """Words that belong together, such as `polar bear`, `New York` or `June 2019`, need no quotes."""
        for length in range(LONGEST_PHRASE, 1, -1):
            run = self.tokens[self.at : self.at + length]
            kinds, text = {token.kind for token in run}, " ".join(token.text for token in run)
            if len(run) == length and kinds <= {"bare", *OPERATORS} and (term := self.term(text)):
                self.at += length
                return Typed(term, (run[0].position, run[-1].end), is_quoted=kinds != {"bare"})
        token = self.token
        if token.text.endswith(":") and (prefix := token.text[:-1].lower()) in PREFIXES:
            raise self.error(f"`{token.text}` needs a value, as in {prefix}:{PREFIXES[prefix]}.")
        self.at += 1
        text = token.text if token.text.isalnum() else self.term(token.text) or _trimmed(token.text)
        return Typed(text, (token.position, token.end))

    def term(self, text: str) -> str | None:
        return next(filter(self.is_term, dict.fromkeys((text, _trimmed(text)))), None)

    def ratings(self, token: Token) -> Rated:
        first, dots, last = re.sub(r"^>=(\d)$|^(\d)\+$", r"\1\2..", token.text).partition("..")
        ends = [first or "0", (last or "5") if dots else first]
        if not set(ends) <= {"-1", *"012345"} or int(ends[0]) > int(ends[1]):
            raise self.error("A rating is 0 to 5, or -1 for a reject, and a span is 3..5.", token)
        return Rated(*map(int, ends))

    def dates(self, token: Token) -> Taken:
        first, dots, last = token.text.partition("..")
        try:
            span = Taken(_date(first), _date(last if dots else first))
        except ValueError:
            span = Taken("", "")
        if not any(span):
            raise self.error("A date is 2023, 2023-06 or 2023-06-14, and a span is 2019..2021.", token)
        if span.last and span.first > span.last + "~":
            raise self.error("This span ends before it starts.", token)
        return span


def _tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        if len(tokens) >= MOST_TOKENS:
            raise QueryError(text, match.start(), f"The query has more than {MOST_TOKENS:,} words.")
        if match["quoted"] is not None and not match["closed"]:
            raise QueryError(text, match.start("quoted") - 1, "This quotation mark is never closed.")
        word = match["sign"] or match["bare"] or re.sub(r'\\(["\\“”])', r"\1", match["quoted"])
        if match["filter"] or match["quoted"] is not None:
            kind = (match["filter"] or "quoted").lower()
        else:
            kind = word.lower() if match["sign"] or word.lower() in OPERATORS else "bare"
        tokens.append(Token(kind, word, *match.span()))
    return [*tokens, Token("end", "", len(text), len(text))]


def _trimmed(text: str) -> str:
    return text.rstrip(",;?!.*'").lstrip("#*'") or text


def _date(text: str) -> str:
    """Year first, with any separator. 01/02/2023 is refused, as it means two different days."""
    from datetime import date

    if not text:
        return ""
    parts = re.split(r"[-/.:]", text)
    if len(parts) > 3 or len(parts[0]) != 4 or not all(part.isdecimal() and len(part) < 5 for part in parts):
        raise ValueError(text)
    year, month, day = [*map(int, parts), 1, 1][:3]
    return date(year, month, day).isoformat()[: 1 + 3 * len(parts)]

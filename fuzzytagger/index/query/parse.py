"""From the text of a query to its tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.query.tree import (
    CONDITIONS,
    And,
    In,
    Is,
    Not,
    Or,
    Phrase,
    Query,
    Rejected,
    Taken,
    Word,
)

MOST_TOKENS = 1000
MOST_DEPTH = 50
LONGEST_PHRASE = 5  # words that are tried together as one keyword, without quotes

OPERATORS = ("and", "or", "not")
_TOKEN = re.compile(
    r"""(?P<bracket>[()])
      | (?:(?P<filter>date|in|is|rejected):\s*)?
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
    kind: str  # a bracket, an operator, a filter's name, "quoted", "bare" or "end"
    text: str
    position: int


def quote(text: str) -> str:
    return '"' + re.sub(r'(["\\“”])', r"\\\1", text) + '"'


def parse(text: str, is_keyword: Callable[[str], bool]) -> Query:
    """`not` binds tightest, then `and` (or a space), then `or`."""
    parser = Parser(text, is_keyword)
    query = And(()) if parser.token.kind == "end" else parser.either(0)
    if parser.token.kind != "end":
        raise parser.error("This bracket closes nothing.")
    return query


class Parser:
    def __init__(self, text: str, is_keyword: Callable[[str], bool]) -> None:
        self.text, self.is_keyword = text, is_keyword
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
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def all(self, depth: int) -> Query:
        parts = [self.one(depth)]
        while self.take("and") or self.token.kind not in ("or", ")", "end"):
            parts.append(self.one(depth))
        return And(tuple(parts)) if parts[1:] else parts[0]

    def one(self, depth: int) -> Query:
        token = self.token
        if depth > MOST_DEPTH:
            raise self.error(f"The query is nested more than {MOST_DEPTH} deep.")
        if self.take("not"):
            return Not(self.one(depth + 1))
        if self.take("("):
            inner = self.either(depth + 1)
            if not self.take(")"):
                raise self.error("This bracket is never closed.", token)
            return inner
        if token.kind == "bare":
            return self.phrase()
        if token.kind in ("and", "or", ")", "end") or not token.text.strip():
            raise self.error("A word is missing here.")
        self.at += 1
        if token.kind == "date":
            return self.dates(token)
        if token.kind == "rejected":
            return Rejected(token.text)
        if token.kind != "is":
            return In(token.text) if token.kind == "in" else Word(token.text)
        if token.text.lower() not in CONDITIONS:
            raise self.error(f"`is:` takes {', '.join(CONDITIONS)}.", token)
        return Is(token.text.lower())

    def phrase(self) -> Query:
        """Words that make a keyword together, such as `polar bear`, need no quotes."""
        for length in range(LONGEST_PHRASE, 1, -1):
            run = self.tokens[self.at : self.at + length]
            kinds, text = {token.kind for token in run}, " ".join(token.text for token in run)
            if len(run) == length and kinds <= {"bare", *OPERATORS} and self.is_keyword(text):
                self.at += length
                return Phrase(tuple(token.text for token in run)) if kinds == {"bare"} else Word(text)
        text = self.token.text
        if text.lower() in ("date:", "in:", "is:", "rejected:"):
            raise self.error(
                f"`{text}` needs a value, as in date:2023, in:Holidays, is:untagged or rejected:dog."
            )
        self.at += 1
        return Word(text if self.is_keyword(text) else text.rstrip(",;") or text)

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
        word = match["bracket"] or match["bare"] or re.sub(r'\\(["\\“”])', r"\1", match["quoted"])
        if match["filter"] or match["quoted"] is not None:
            kind = (match["filter"] or "quoted").lower()
        else:
            kind = word.lower() if word.lower() in (*OPERATORS, "(", ")") else "bare"
        tokens.append(Token(kind, word, match.start()))
    return [*tokens, Token("end", "", len(text))]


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

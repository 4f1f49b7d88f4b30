import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.index.query.parse import QueryError, parse, quote
from fuzzytagger.index.query.tree import And, Not, Or, Typed, Word
from tests.support import open_index, words

WORDS = ["ant", "bee", "cow", "doe"]
ENTRIES = [
    Entry(
        f"/{'ab'[n % 3 % 2]}/{n}.jpg",
        id=n + 1,
        fingerprint="f",
        taken=f"{2018 + n % 5}-01-01T00:00:00",
        keywords=words(
            predicted={
                word: 0.5 + (n * 7 + bit * 3) % 50 / 100 for bit, word in enumerate(WORDS) if n >> bit & 1
            }
        ),
    )
    for n in range(48)
]
EVERY = {entry.id for entry in ENTRIES}


def predictions(entry):
    return {word.name: word.degree for word in entry.keywords.predicted}


def having(test):
    return {entry.id for entry in ENTRIES if test(entry)}


# Each query is drawn together with the set that it should find.
simple = st.sampled_from(
    [
        *((word, having(lambda entry, word=word: word in predictions(entry))) for word in [*WORDS, "elk"]),
        ("in:a", having(lambda entry: entry.path.startswith("/a/"))),
        ("date:2019..2020", having(lambda entry: entry.taken[:4] in ("2019", "2020"))),
        ("is:untagged", having(lambda entry: not predictions(entry))),
    ]
)
queries = st.recursive(
    simple,
    lambda inner: st.one_of(
        st.builds(lambda a: (f"not {a[0]}", EVERY - a[1]), inner),
        st.builds(lambda a, b: (f"({a[0]} {b[0]})", a[1] & b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), inner, inner),
        st.builds(
            lambda a, b, c: (f"({a[0]} or {b[0]} and {c[0]})", a[1] | b[1] & c[1]), inner, inner, inner
        ),
    ),
    max_leaves=12,
)


def read(text):
    return as_keywords(parse(text, is_term=lambda _: False))


def as_keywords(query):
    if isinstance(query, And | Or):
        return type(query)(tuple(map(as_keywords, query.parts)))
    if isinstance(query, Not):
        return Not(as_keywords(query.part))
    return Word(query.text) if isinstance(query, Typed) else query


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    index = open_index(tmp_path_factory.mktemp("index"))
    with index.writing():
        for entry in ENTRIES:
            index.put(entry)
    return Engine(index.cache)


@given(queries)
def test_the_engine_agrees_with_plain_sets(engine, query):
    text, expected = query
    assert sorted(engine.ranked(read(text))) == sorted(expected)


@pytest.mark.parametrize(("text", "combine"), [("ant bee date:2018..", min), ("ant or bee", max)])
def test_results_are_ranked_by_fuzzy_degree(engine, text, combine):
    found = [predictions(ENTRIES[id - 1]) for id in engine.ranked(read(text))]
    degrees = [combine(words.get("ant", 0), words.get("bee", 0)) for words in found]
    assert degrees == sorted(degrees, reverse=True)
    assert len(set(degrees)) > 5


@given(st.text(min_size=1).filter(str.strip))
def test_any_keyword_can_be_quoted(word):
    assert read(quote(word)) == Word(word)


@given(st.text('() "\\:.andortise201-', max_size=30))
def test_any_text_is_read_or_refused_with_a_position(text):
    try:
        position = 0 if read(text) else -1
    except QueryError as error:
        position = error.position
    assert 0 <= position <= len(text)


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("dog (cat or ant", 4, "never closed"),
        ("dog) cat", 3, "closes nothing"),
        ("dog or", 6, "missing"),
        ("or dog", 0, "missing"),
        ('dog "polar bear', 4, "never closed"),
        ("dog date:2023-13", 4, "A date is"),
        ("date:01/02/2023", 0, "A date is"),
        ("date:2021..2019", 0, "ends before"),
        ("dog rating:6", 4, "A rating is"),
        ("rating:5..3", 0, "A rating is"),
        ("place:", 0, "place:Paris"),
        ("is:new", 0, "untagged"),
        ("dog in:", 4, "needs a value"),
        ("(" * 500, 51, "nested"),
        ("a " * 5000, 2000, "more than"),
    ],
)
def test_a_malformed_query_shows_where(text, position, cause):
    with pytest.raises(QueryError, match=cause) as refusal:
        read(text)
    assert refusal.value.position == position

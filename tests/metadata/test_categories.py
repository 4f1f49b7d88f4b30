import pytest

from fuzzytagger.metadata.categories import assigned, without


def category(name, *children, assigned=True):
    return f'<Category Assigned="{int(assigned)}">{name}{"".join(children)}</Category>'


def parent(name, *children):
    return category(name, *children, assigned=False)


def tree(*categories):
    return f"<Categories>{''.join(categories)}</Categories>"


ANNA, BEN, BERN = category("Anna"), category("Ben"), category("Bern")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (tree(ANNA, BERN), tree(BERN)),
        (tree(parent("People", ANNA, BEN)), tree(parent("People", BEN))),
        (tree(parent("People", parent("Family", ANNA)), BERN), tree(BERN)),
        (tree(category("People", ANNA)), tree(category("People"))),
        (tree(category("Anna", BERN, ANNA)), tree(parent("Anna", BERN))),
        (tree(category("Anna", ANNA), parent("Unused")), tree(parent("Unused"))),
        (tree(parent("People", ANNA), ANNA), ""),
    ],
)
def test_an_unwanted_category_goes_with_the_parents_that_only_held_it(before, after):
    assert without(before, lambda path: path[-1] == "Anna") == after


def test_categories_are_judged_by_their_whole_paths_as_people_read_them():
    categories = tree(parent("R&amp;D Zürich", category("Anna &lt;3")), category("Anna &lt;3"))
    assert assigned(categories) == [("R&D Zürich", "Anna <3"), ("Anna <3",)]
    assert without(categories, lambda path: path[0] == "R&D Zürich") == tree(category("Anna &lt;3"))


@pytest.mark.parametrize(
    "categories",
    [
        "",
        "Anna",
        tree(),
        tree(ANNA)[:-5],
        "<!DOCTYPE Categories>" + tree(ANNA),
        tree(parent("Anna", BERN)),
        "<Categories>\n <Category  Assigned='1'>Bern</Category>\n</Categories>",
    ],
)
def test_the_text_stays_as_it_is_if_nothing_goes_or_it_is_damaged(categories):
    assert without(categories, lambda path: path[-1] == "Anna") == categories

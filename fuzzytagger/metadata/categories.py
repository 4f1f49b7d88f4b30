"""ACDSee's categories: a tree of keywords, as XML inside one XMP property.

digiKam copies every keyword into it, and reads it when the other fields are gone. `People|Anna` looks like
`<Categories><Category Assigned="0">People<Category Assigned="1">Anna</Category></Category></Categories>`.
"""

from collections.abc import Callable, Iterator

from fuzzytagger.metadata.markup import Document, Element
from fuzzytagger.metadata.source import Damaged, PastLimit

PROPERTY = "acdsee:categories"

CategoryPath = tuple[str, ...]


def assigned(categories: str) -> list[CategoryPath]:
    """The path of each category that is assigned to the photo. Damaged XML has none."""
    if (document := _parse(categories)) is None:
        return []
    return [path for element, path in _walk(document, document.root) if _is_assigned(element)]


def without(categories: str, unwanted: Callable[[CategoryPath], bool]) -> str:
    """The XML without the assigned categories whose paths are `unwanted`, or "" if no category is left.

    One with children that stay is kept as their parent, unassigned. An unassigned parent goes with its last
    child. Everything else keeps its very text, and so does damaged XML.
    """
    if (document := _parse(categories)) is None:
        return categories
    found = list(_walk(document, document.root))
    rejected = {element for element, path in found if _is_assigned(element) and unwanted(path)}
    if not rejected:
        return categories

    def goes(element: Element) -> bool:
        only_a_parent = bool(element.children) and not _is_assigned(element)
        return (element in rejected or only_a_parent) and all(map(goes, element.children))

    def prune(parent: Element) -> None:
        for element in parent.children:
            if goes(element):
                document.remove(element)
                continue
            if element in rejected:
                document.set_attribute(element, "Assigned", "0")
            prune(element)

    if all(map(goes, document.root.children)):
        return ""
    prune(document.root)
    return document.edited().decode()


def _parse(categories: str) -> Document | None:
    try:
        return Document(categories.encode())
    except (Damaged, PastLimit):
        return None


def _walk(
    document: Document, parent: Element, above: CategoryPath = ()
) -> Iterator[tuple[Element, CategoryPath]]:
    """Each category under `parent`, at any depth, with its path."""
    for element in parent.children:
        path = (*above, document.leading_text(element).strip())
        yield element, path
        yield from _walk(document, element, path)


def _is_assigned(element: Element) -> bool:
    return element.attributes.get("Assigned") == "1"

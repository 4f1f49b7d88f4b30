"""What edits in a host's catalogue mean, without the host."""

from fuzzytagger.library.hosts.catalogue import Image
from tests.support import exiftool, keywords_in, photo

ANIMAL, CAT = ("Auto tags", "animal"), ("Auto tags", "animal", "cat")


def send(library, path, now, before=None, tag=False):
    """The tags that the catalogue holds after it has applied our reply."""
    image = Image("1", path, frozenset(now), None if before is None else frozenset(before))
    (reply,) = library.exchange([image], tag)
    return (image.now - reply.detach) | reply.attach


def owner_words(library, path):
    return {keyword.word for keyword in library.photo(path).keywords if keyword.source == "owner"}


def test_attaching_a_detached_prediction_again_takes_back_the_rejection(library, cat):
    tags = send(library, cat, ())
    without = send(library, cat, tags - {CAT}, tags)
    assert library.photo(cat).rejected == ("cat",)
    assert send(library, cat, without | {CAT}, without) == tags
    assert (library.photo(cat).rejected, owner_words(library, cat)) == ((), set())


def test_a_tag_picked_from_our_tree_becomes_the_owners_and_leaves_the_tree(library, cat):
    tags = send(library, cat, ())
    assert send(library, cat, tags | {("Auto tags", "bird")}, tags) == tags | {("bird",)}
    assert owner_words(library, cat) == {"bird"}


def test_detaching_an_outdated_prediction_leaves_the_word_that_the_owner_confirmed(library, cat):
    tags = send(library, cat, ())
    library.add("cat", cat)
    assert ("cat",) in send(library, cat, tags - {CAT}, tags)
    assert owner_words(library, cat) == {"cat"}


def test_a_tag_that_the_owner_had_before_us_is_never_taken_for_a_copy(library, tmp_path):
    path = photo(tmp_path / "cat.jpg")
    exiftool("-overwrite_original", "-IPTC:Keywords=Holiday", path)
    library.tag(path)
    assert ("cat",) in send(library, path, {("cat",), ("Holiday",)})
    assert owner_words(library, path) == {"cat", "Holiday"}


def test_a_keyword_that_darktable_cut_at_its_comma_stays_whole(library, cat):
    library.add("Smith, Anna", cat)
    assert ("Smith, Anna",) in send(library, cat, {("Smith",), ("Anna",)})
    assert owner_words(library, cat) == {"Smith, Anna"}


def test_a_tag_that_no_file_can_hold_stays_in_the_catalogue_alone(library, cat):
    odd = {("two\nlines",), ("x" * 300,), ("Auto tags",), ("\udcff",)}
    assert odd < send(library, cat, odd)
    assert owner_words(library, cat) == set()


def test_each_duplicate_is_answered_and_one_edit_counts_for_both(library, cat):
    tags = send(library, cat, ())
    images = [Image("1", cat, tags - {CAT}, tags), Image("2", cat, tags, tags)]
    replies = {reply.image.id: reply for reply in library.exchange(images, True)}
    assert CAT in replies["2"].detach
    assert "cat" not in keywords_in(cat)


def test_a_photo_that_was_undone_stays_so_until_it_is_tagged_again(library, cat):
    tags = send(library, cat, ())
    library.undo(cat)
    assert send(library, cat, tags, tags) == set()
    assert {ANIMAL, CAT} <= send(library, cat, (), (), tag=True)


def test_a_cancelled_exchange_touches_no_more_photos(library, tmp_path):
    path = photo(tmp_path / "cat.jpg")
    assert list(library.exchange([Image("1", path, frozenset(), None)], True, lambda: True)) == []
    assert keywords_in(path) == []


def test_a_tag_from_the_catalogue_is_searchable_but_stays_out_of_the_photo(library, cat):
    tags = send(library, cat, ())
    send(library, cat, tags | {("Private", "secret")}, tags)
    library.add("Tigger", cat)
    assert library.search("secret")
    assert b"secret" not in cat.read_bytes().replace(b"\0", b"")


def test_a_path_that_darktable_cut_off_at_its_comma_is_neither_removed_nor_doubled(library, tmp_path):
    exiftool(
        "-overwrite_original", "-HierarchicalSubject=People|Smith, Anna", path := photo(tmp_path / "a.jpg")
    )
    whole = send(library, path, {("People", "Smith, Anna")})
    send(library, path, whole - {("People", "Smith, Anna")} | {("People", "Smith")}, whole)
    assert (owner_words(library, path), library.photo(path).rejected) == ({"Smith, Anna"}, ())


def test_a_first_exchange_does_not_bring_back_a_name_that_was_erased_since_the_import(library, cat):
    library.add("Anna", cat)
    library.remove("Anna", cat)
    assert ("Anna",) not in send(library, cat, {("Anna",)})
    assert library.photo(cat).rejected == ("Anna",)


def test_detaching_every_prediction_in_the_catalogue_rejects_them(library, cat):
    tags = send(library, cat, ())
    assert send(library, cat, (), tags) == set()
    assert library.photo(cat).rejected == ("animal", "cat")

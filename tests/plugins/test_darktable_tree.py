"""The keyword tree, through a real darktable and back."""

from fuzzytagger import Library
from fuzzytagger.keywords.paths import without_levels
from tests.library.tree.test_lists import LIST, exported
from tests.plugins.test_darktable import owner_words, with_plugin
from tests.support import own_paths, photo


def test_a_nested_list_comes_back_whole(tmp_path, library):
    darktable = with_plugin(tmp_path / "darktable")
    (tmp_path / "original.txt").write_text(LIST, encoding="utf-8")
    library.import_keywords(tmp_path / "original.txt")
    library.export_keywords(tmp_path / "ours.txt")

    darktable.import_keywords(tmp_path / "ours.txt")
    darktable.export_keywords(tmp_path / "theirs.txt")

    with Library(tmp_path / "another home") as another:
        another.import_keywords(tmp_path / "theirs.txt")
        assert exported(another) == LIST


def test_a_rename_reaches_darktable_and_its_old_word_does_not_come_back(tmp_path, library):
    darktable, path = with_plugin(tmp_path / "darktable"), photo(tmp_path / "a.jpg")
    library.add("People|Smith, Anna", path)
    library.add("Food|Crème brûlée 🍮", path)
    darktable.run("plugin().tag {image(path)}", path=path)
    assert {"People|Smith, Anna", "Food|Crème brûlée 🍮"} <= darktable.tags(path)

    library.rename("Smith, Anna", "Family|Jones, Anna")
    library.rename("Food", "Puddings")
    darktable.run('attach(known "a.jpg", "Holiday")')  # it saves its old words over the sidecar
    library.tag(path)
    darktable.run('plugin().tag {known "a.jpg"}')
    library.tag(path)

    renamed = {"Family|Jones, Anna", "Puddings|Crème brûlée 🍮", "Holiday"}
    assert {tag for tag in darktable.tags(path) if not tag.startswith("Auto tags|")} == renamed
    own = without_levels(list(owner_words(path)))  # darktable copies every level into its flat field
    assert set(map("|".join, own)) == set(own_paths(f"{path}.xmp")) == renamed
    assert library.photo(path).rejected == ()


def test_a_removed_word_takes_the_half_that_darktable_cut_off_with_it(tmp_path, library):
    darktable, path = with_plugin(tmp_path / "darktable"), photo(tmp_path / "a.jpg")
    library.add("People|Smith, Anna", path)
    darktable.run("plugin().tag {image(path)}", path=path)
    assert "People|Smith" in darktable.tags(path)

    library.remove("Smith, Anna", path)
    darktable.run('plugin().tag {known "a.jpg"}')
    library.tag(path)

    assert [tag for tag in darktable.tags(path) if "Smith" in tag] == []
    assert owner_words(path) == set()

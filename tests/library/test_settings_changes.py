from tests.support import edit_keywords, keywords_in, photo, spells, tagger


def names(folder):
    return {path.name for path in folder.glob("*.xmp")}


def test_tag_renames_the_sidecars_that_only_we_have_written(open_library, tmp_path):
    ours, theirs = photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg")
    pair = photo(tmp_path / "c.jpg"), photo(tmp_path / "c.png")
    library = open_library('write = "sidecar"')
    library.tag(tmp_path)
    library.add("Tigger", ours)
    library.remove("cat", ours)
    edit_keywords(f"{theirs}.xmp", "-Rating=3")
    library = open_library('write = "sidecar"\nsidecar = "photo.xmp"')
    library.tag(tmp_path, dry_run=True)
    assert "a.jpg.xmp" in names(tmp_path)
    assert library.tag(tmp_path).changed == 0
    assert names(tmp_path) == {"a.xmp", "b.jpg.xmp", "c.xmp", "c.png.xmp"}
    assert (set(keywords_in(tmp_path / "a.xmp")), library.photo(ours).rejected) == (
        {"Tigger", "animal"},
        ("cat",),
    )
    open_library('write = "sidecar"').tag([ours, *pair])
    assert names(tmp_path) == {"a.jpg.xmp", "b.jpg.xmp", "c.jpg.xmp", "c.png.xmp"}


def test_tag_says_how_many_photos_hold_our_words_where_we_may_no_longer_write(open_library, cat):
    library = open_library('write = "sidecar"\nlanguage = "de"')
    said = tagger("tag", cat.parent).stderr
    assert "1 photo still holds our earlier keywords inside" in said
    assert "`tagger undo` takes them out" in said
    assert (keywords_in(cat), "Katze" in keywords_in(f"{cat}.xmp")) == (["animal", "cat"], True)
    assert "1 photo still holds" in open_library('write = "none"').tag(cat).notes[0]
    library.undo(cat)
    assert (library.tag(cat).notes, spells(cat, "animal")) == ([], False)

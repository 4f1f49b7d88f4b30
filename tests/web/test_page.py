"""The page in Chromium, against `tagger review` itself. Controls are found by their accessible names."""

import re

from playwright.sync_api import expect

from tests.support import keywords_in

CATS = [f"cat{number}.jpg" for number in range(8)]


def search(page, query, box="Search for anything"):
    page.get_by_label(box).fill(query)
    with page.expect_response("**/api/search"):
        page.keyboard.press("Enter")
    expect(page.locator("body[aria-busy]")).to_have_count(0)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tile(page, file):
    return page.get_by_role("button", name=f"{file}:")


def tiles(page):
    return page.get_by_role("list", name="Photos").get_by_role("listitem")


def told(page, text):
    expect(page.get_by_role("status").filter(has_text=text)).to_be_visible()


def focused_file(page):
    return page.locator(":focus").get_attribute("aria-label").partition(":")[0]


def test_a_rejected_keyword_leaves_the_file_and_undo_brings_it_back(page, photos):
    path = photos / "cat3.jpg"
    assert "cat" in keywords_in(path)
    search(page, "cats")
    expect(page.get_by_role("heading", level=1)).to_have_text("8 photos")

    tile(page, path.name).click()
    viewer = page.get_by_role("dialog", name=path.name)
    expect(viewer.get_by_role("button", name=re.compile(r"^cat model [01]\.\d\d"))).to_be_visible()
    expect(viewer.get_by_role("heading", name="Why “cat”")).to_be_visible()
    expect(page.locator("#regions .chosen")).to_be_visible()
    button(viewer, "Reject cat").click()
    expect(button(viewer, "cat rejected")).to_be_visible()
    assert "cat" not in keywords_in(path)
    assert "cat" in keywords_in(photos / "cat4.jpg")

    button(page, "Undo").click()
    told(page, "Undone: rejected “cat” for 1 photo")
    assert "cat" in keywords_in(path)
    page.go_back()
    expect(viewer).to_be_hidden()
    expect(tile(page, path.name)).to_be_focused()


def test_a_word_is_taught_and_retraining_gives_it_to_other_photos(page, photos):
    for file in CATS[:3]:
        page.get_by_role("checkbox", name=f"Select {file}").click()
    page.get_by_label("Keyword for the selection").fill("Chelsea")
    page.keyboard.press("Enter")
    told(page, "Added “Chelsea” to 3 photos")

    page.get_by_role("link", name="Teach").click()
    page.get_by_label("Word to teach").fill("chelsea")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Is this “Chelsea”?")
    expect(tile(page, CATS[0])).to_have_count(0)
    asked = [
        name.partition(":")[0]
        for name in page.locator(".open").evaluate_all("all => all.map(one => one.ariaLabel)")
    ]
    assert asked[0] in CATS[3:]
    for file in asked:
        answer = "Confirm Chelsea" if file in CATS else "Reject Chelsea"
        button(tiles(page).filter(has=tile(page, file)), answer).click()
    left = [file for file in CATS[3:] if file not in asked]
    expect(page.get_by_text(f"{5 - len(left)} yes, {len(set(asked) - set(CATS))} no")).to_be_visible()
    assert "Chelsea" not in keywords_in(photos / left[0])

    button(page, "Retrain").click()
    expect(page.get_by_role("region", name="What changed")).to_contain_text("gained “Chelsea” and none lost")
    expect(tiles(page)).to_have_count(len(left))
    for file in left:
        expect(tile(page, file)).to_be_visible()
        assert "Chelsea" in keywords_in(photos / file)
    assert "Chelsea" not in keywords_in(photos / "coffee1.jpg")


def test_photos_are_found_and_corrected_by_keyboard_alone(page, library, photos):
    keys = page.keyboard
    keys.press("/")
    keys.type("cat\n")
    expect(tiles(page).first.get_by_role("button", name=".jpg:")).to_be_focused()
    first = focused_file(page)
    keys.press("y")
    second = focused_file(page)
    keys.press("Shift+ArrowRight")
    third = focused_file(page)
    keys.press("n")
    told(page, "Rejected “cat” for 2 photos")
    assert library.photo(photos / first).taught == ("cat",)
    assert [library.photo(photos / file).rejected for file in (second, third)] == [("cat",)] * 2

    keys.press("u")
    told(page, "Undone")
    assert "cat" in keywords_in(photos / second)

    keys.press("Enter")
    expect(page.get_by_role("dialog", name=third)).to_be_visible()
    keys.press("ArrowLeft")
    expect(page.get_by_role("dialog", name=second)).to_be_visible()
    keys.press("a")
    keys.type("Aunt May\n")
    expect(button(page, "Aunt May yours")).to_be_visible()
    assert "Aunt May" in keywords_in(photos / second)
    keys.press("Escape")
    expect(tile(page, second)).to_be_focused()


def test_photos_are_found_by_description_and_by_example_and_a_wrong_query_is_explained(page):
    search(page, "cat cofefe 1901")
    expect(page.get_by_text("Did you mean “coffee” for “cofefe”?")).to_be_visible()
    search(page, "cat (or")
    expect(page.get_by_role("heading", name="A word is missing here.")).to_be_visible()
    expect(page.locator("mark")).to_have_text("o")

    page.get_by_label("Search for anything").fill("not cat")
    search(page, "a spacecraft waiting on its launch pad", "Search by description")
    expect(page.get_by_role("heading", level=1)).to_contain_text("most like “a spacecraft")
    assert focused_file(page).startswith("rocket")

    search(page, "", "Search by description")
    tile(page, "coffee0.jpg").click()
    button(page, "More like this").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("most alike first")
    assert focused_file(page).startswith("coffee")


def test_photos_with_the_word_only_in_a_name_are_a_second_group_that_no_selection_reaches(
    page, library, photos
):
    (photos / "rocket0.jpg").rename(photos / "cat show.jpg")
    library.tag(photos)
    search(page, "cat")
    expect(page.get_by_text("Read as: keyword “cat”")).to_be_visible()
    expect(tiles(page)).to_have_count(8)
    group = page.get_by_role("region", name="Photos with the word in a name or text")
    expect(group.get_by_role("img")).to_have_count(1)

    group.get_by_role("link", name="cat show.jpg").click()
    expect(page.get_by_role("dialog", name="cat show.jpg")).to_be_visible()
    expect(page.locator("#query")).to_have_value("any:cat")


def test_names_and_keywords_stay_text_and_a_broken_photo_hurts_nothing(library, photos, review, tab):
    text = '<img src=x onerror="alert(1)"> & <script>'
    odd = (photos / "cat0.jpg").rename(photos / f"{text}.jpg")
    (photos / "cat1.jpg").rename(photos / "not utf-8 \udcff #%.jpg")
    library.tag(photos)
    library.add(text, odd)
    (photos / "cat2.jpg").write_bytes((photos / "cat2.jpg").read_bytes()[:2000])
    address, asked = review("--no-browser")[1], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto(address)

    expect(tab.locator(".tile.loaded")).to_have_count(19)
    tile(tab, "cat2.jpg").click()
    expect(tab.get_by_text("The file is missing, damaged")).to_be_visible()
    button(tab, "Close the photo").click()

    tab.get_by_role("link", name=text).click()
    expect(tiles(tab)).to_have_count(1)
    tile(tab, odd.name).click()
    expect(tab.get_by_role("heading", name=odd.name)).to_be_visible()
    expect(tab.get_by_role("heading", name=f"Why “{text}”")).to_be_visible()
    button(tab, f"Reject {text}").click()
    told(tab, f"Rejected “{text}”")
    assert tab.locator("body script, img[onerror]").count() == 0
    assert all(url.startswith(address.partition("#")[0]) for url in asked)


def test_a_long_grid_holds_only_the_rows_in_sight_and_fits_a_phone(library, photos, review, tab):
    with library.index.writing():
        cat = library.entry(photos / "cat0.jpg")
        for number in range(3000):
            library.index.put(
                cat._replace(id=0, path=f"{photos}/old{number}.jpg", taken=f"{1999 - number // 2999}")
            )
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(review("--no-browser")[1])
    expect(tab.get_by_role("heading", level=1)).to_have_text("3,020 photos")

    tab.keyboard.press("End")
    expect(tile(tab, "old2999.jpg")).to_be_in_viewport(ratio=0.99)
    assert tiles(tab).count() < 60
    tab.keyboard.press("Space")
    expect(button(tab, "Reject")).to_be_in_viewport(ratio=0.99)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.keyboard.press("Enter")
    expect(button(tab, "More like this")).to_be_in_viewport(ratio=0.99)

import pytest

from fuzzytagger.web.app import create_app
from fuzzytagger.web.guard import Guard
from tests.support import keywords_in, photo


def test_every_call_needs_the_token(stranger, guard):
    calls = [rule.rule for rule in stranger.application.url_map.iter_rules() if rule.rule.startswith("/api")]
    assert len(calls) >= 8
    stranger.set_cookie("token", guard.token, domain="127.0.0.1")
    for path in calls:
        for given in ("", "Bearer ", "Bearer null", "Bearer é", f"Bearer {Guard(8000).token}"):
            answer = stranger.post(f"{path}?token={guard.token}", json={}, headers={"Authorization": given})
            assert answer.status_code == 401


def test_other_hosts_and_pages_change_nothing_even_with_the_token(call, library, photos):
    correction = {"action": "add", "word": "Tom", "ids": [library.entry(photos / "cat0.jpg").id]}
    for header in [
        ("Host", "photos.example:8000"),
        ("Host", "127.0.0.1.example:8000"),
        ("Host", "127.0.0.1:8001"),
        ("Origin", "https://photos.example"),
        ("Origin", "http://127.0.0.1:8001"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "same-site"),
        ("Sec-Fetch-Site", "cross-site"),
    ]:
        answer = call("correct", [header], **correction)
        assert answer.status_code == 403, header
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert "Tom" not in keywords_in(photos / "cat0.jpg")

    own = {"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"}
    assert call("correct", own, **correction).status_code == 200
    assert "Tom" in keywords_in(photos / "cat0.jpg")


def test_a_pictures_address_opens_that_picture_alone_and_only_in_this_run(call, stranger, guard, library):
    one, other = call("search").json["photos"][:2]
    path, signature = one["thumbnail"].split("?")
    assert stranger.get(one["thumbnail"]).mimetype == "image/jpeg"
    assert guard.token not in one["thumbnail"]
    assert stranger.get(path).status_code == 401
    assert stranger.get(f"{other['thumbnail'].split('?')[0]}?{signature}").status_code == 401
    assert stranger.get(one["thumbnail"], headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    next_run = create_app(library, Guard(8000)).test_client()
    assert next_run.get(one["thumbnail"], base_url="http://127.0.0.1:8000").status_code == 401


def test_only_indexed_photos_are_served(call, stranger, library, photos, tmp_path):
    cards = {card["file"]: card for card in call("search").json["photos"]}
    library.forget(photos / "cat0.jpg")
    (photos / "cat1.jpg").unlink()
    (photos / "cat1.jpg").symlink_to(photo(tmp_path / "private.jpg", "coffee", 7))
    for name in ("cat0.jpg", "cat1.jpg"):
        assert stranger.get(cards[name]["thumbnail"]).status_code == 404
        assert stranger.get(cards[name]["large"]).status_code == 404
    assert call("correct", action="add", word="Tom", ids=[cards["cat0.jpg"]["id"]]).status_code == 404
    assert stranger.get("/static/../guard.py").status_code == 404


def test_the_page_itself_holds_no_secret_and_forbids_outside_content(stranger, guard):
    with stranger.get("/") as answer:
        assert guard.token not in answer.text
    policy = answer.headers["Content-Security-Policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert sources == {"'none'", "'self'", "'script'"}
    assert "frame-ancestors 'none'" in policy
    assert "Set-Cookie" not in answer.headers
    assert stranger.get("/", headers={"Host": "photos.example:8000"}).status_code == 403


@pytest.mark.parametrize("field", ["ids", "word", "action"])
def test_a_malformed_correction_is_refused_with_its_cause(call, library, photos, field):
    wrong = {
        "ids": [["/etc/passwd"], [True], [1.5], [10**30], list(range(501)), None],
        "word": ["", " ", "|", "line\nbreak", "\ud800", "x" * 300, "x" * 200_000, 3],
        "action": ["", "undo", ["add"]],
    }
    before = library.photo(photos / "cat0.jpg")
    good = {"action": "add", "word": "Tom", "ids": [library.entry(before.path).id]}
    for value in wrong[field]:
        answer = call("correct", **good | {field: value})
        assert 400 <= answer.status_code < 500, value
        assert answer.json["error"]
    assert library.photo(before.path) == before

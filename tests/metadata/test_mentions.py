import piexif
import pytest

from fuzzytagger.metadata.mentions import mentions
from tests.metadata.files import SAMPLES, bag, jpeg, packet, raf, saved, tag
from tests.support import edit_keywords

SENTENCE = "With ZOË, at home"
MWG_REGION = "{RegionList=[{Name=Zoë Smith,Type=Face}]}"


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (f"-XMP-dc:Description={SENTENCE}", "caption"),
        (f"-XMP-dc:Description-de={SENTENCE}", "caption"),
        (f"-IPTC:Caption-Abstract={SENTENCE}", "caption"),
        (f"-EXIF:ImageDescription={SENTENCE}", "caption"),
        (f"-EXIF:UserComment={SENTENCE}", "caption"),
        (f"-EXIF:XPComment={SENTENCE}", "caption"),
        (f"-EXIF:XPSubject={SENTENCE}", "caption"),
        (f"-XMP-dc:Title={SENTENCE}", "title"),
        (f"-XMP-photoshop:Headline={SENTENCE}", "title"),
        (f"-IPTC:Headline={SENTENCE}", "title"),
        (f"-IPTC:ObjectName={SENTENCE}", "title"),
        (f"-EXIF:XPTitle={SENTENCE}", "title"),
        (f"-XMP-mwg-rs:RegionInfo={MWG_REGION}", "face region"),
        ("-XMP-MP:RegionInfoMP={Regions=[{PersonDisplayName=Zoë}]}", "face region"),
        ("-XMP-iptcExt:PersonInImage=Zoë", "face region"),
    ],
)
def test_each_field_that_holds_the_word_is_given_its_plain_name(tmp_path, change, kind):
    edit_keywords(path := saved(tmp_path, "bare.jpg"), change)
    assert (mentions(path, "zoë"), mentions(path, "Anna")) == ([kind], [])


@pytest.mark.parametrize("name", ["bare.png", "lossy.webp", "bare.tif", "photo.avif", "photo.dng"])
def test_the_exif_of_other_formats_is_searched(tmp_path, name):
    edit_keywords(path := saved(tmp_path, name), "-m", "-EXIF:UserComment=Anna", "-EXIF:XPTitle=Anna")
    assert mentions(path, "Anna") == ["caption", "title"]


def test_a_comment_in_the_wrong_byte_order_is_found_in_a_raws_preview(tmp_path):
    block = piexif.dump({"Exif": {piexif.ExifIFD.UserComment: b"UNICODE\0" + "Anna".encode("utf-16-le")}})
    assert mentions(saved(tmp_path, "a.raf", raf(jpeg(exif=block))), "Anna") == ["caption"]


def test_sidecars_count_and_each_name_is_given_once(tmp_path):
    path = saved(tmp_path, "a.jpg", jpeg(xmp=packet(bag("dc:title", "Anna"))))
    saved(tmp_path, "a.jpg.xmp", packet(bag("dc:title", "Anna"), bag("dc:description", "Anna")))
    assert mentions(path, "Anna") == ["caption", "title"]


@pytest.mark.parametrize(
    ("word", "caption", "found"),
    [
        ("Anna", "Anna's birthday", True),
        ("Anna", "2024_anna_01", True),
        ("Anna", "Hannah, Annabel and Joanna", False),
        ("Anna Smith", "anna\n  smith", True),
        ("Zoë", "Zoe\u0308", True),
        ("Zoe", "Zoe\u0308", False),
        ("C++ (2)", "at c++ (2).", True),
        ("花子", "公園で花子と", True),
    ],
)
def test_only_a_whole_word_counts(tmp_path, word, caption, found):
    path = saved(tmp_path, "a.jpg", jpeg(xmp=packet(bag("dc:description", caption))))
    assert bool(mentions(path, word)) == found


@pytest.mark.parametrize("name", SAMPLES)
def test_a_keyword_is_no_mention(tmp_path, name):
    assert mentions(tag(saved(tmp_path, name), "dog", add=["Holiday"]).path, "Holiday") == []

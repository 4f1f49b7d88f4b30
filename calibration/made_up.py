"""Made-up pictures that have no subject: a word that is only written, or a blur."""

from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
FACES = ["DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSans", "STIXGeneralItalic", "cmss10"]
ITEMS = ["Item 1", "Service", "Cable", "Misc", "Large", "Small", "Deposit", "Extra", "Ref 2291", "Discount"]


def receipt(name, background, chance):
    paper = Image.new("RGB", (380, 720), (245, 243, 238))
    _heading(paper, name, 70, "black", chance)
    lines = [f"{item:<18}{chance.integers(1, 60)}.99" for item in chance.choice(ITEMS, 6, replace=False)]
    text = "\n".join(["14 High Street", "", *lines, "", f"{'TOTAL':<18}64.97", "Card ****1234", "Thank you"])
    ImageDraw.Draw(paper).text((20, 150), text, (30, 30, 30), _font("DejaVuSansMono", 24), spacing=18)
    table = background.resize((4, 4)).resize((600, 800), Image.Resampling.BICUBIC)
    return _pasted(paper, table, (100, 30), chance)


def page(name, background, chance):
    paper = Image.new("RGB", (600, 450), tuple(chance.integers(200, 256, 3)))
    _heading(paper, name, 225, tuple(chance.integers(0, 90, 3)), chance)
    return paper


def sign(name, background, chance):
    dark, light = tuple(chance.integers(0, 130, 3)), tuple(chance.integers(220, 256, 3))
    paper, ink = (dark, light) if chance.random() < 0.5 else (light, dark)
    board = Image.new("RGB", (int(chance.integers(220, 480)), 110), paper)
    _heading(board, name.upper() if chance.random() < 0.5 else name, 55, ink, chance)
    return _pasted(board, background.resize((600, 450)), tuple(chance.integers(20, 110, 2).tolist()), chance)


def blur(name, background, chance):
    return background.filter(ImageFilter.GaussianBlur(max(background.size) * chance.uniform(0.05, 0.12)))


def _font(face, size):
    return ImageFont.truetype(FONTS / f"{face}.ttf", size)


def _heading(image, text, y, ink, chance):
    face = chance.choice(FACES)
    size = min(72, int(0.85 * image.width * 100 / _font(face, 100).getlength(text)))
    ImageDraw.Draw(image).text((image.width / 2, y), text, ink, _font(face, size), "mm")


def _pasted(image, background, at, chance):
    turned = image.convert("RGBA").rotate(chance.uniform(-6, 6), Image.Resampling.BICUBIC, expand=True)
    background.paste(turned, at, turned)
    return background

"""Plant marks in real pictures, and make copies of them, from a seed."""

import io
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "DejaVuSans-Bold", "STIXGeneral"]
CREDITS = ["© J. Marsh", "photostock.net", "(c) Lakeview", "ArchivePix", "www.views.org", "SAMPLE 42"]

WHITE, BLACK, YELLOW, ORANGE = (255, 255, 255), (0, 0, 0), (255, 230, 0), (255, 170, 40)
RED, BLUE = (220, 30, 30), (20, 60, 220)

KINDS = [
    *("text", "text that scales", "half-transparent text", "faint central watermark", "changing date"),
    *("changing, wandering date", "logo", "logo anywhere", "ruler", "border"),
]
#: Ways in which a class's source may differ, each with the name of the finding that should tell of it.
SOURCES = {"backdrop": "border", "backdrop alone": "border", "smaller": "size", "darker": "brightness"}


def font(name: str, pixels: float) -> ImageFont.FreeTypeFont:
    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    return ImageFont.truetype(folder / f"{name}.ttf", max(round(pixels), 7))


class Stamp:
    """A mark of one of `KINDS`, whose text, font, size, colour and corner are drawn by lot."""

    def __init__(self, kind: str, random: np.random.Generator) -> None:
        self.kind = kind
        self.random = random
        self.face = random.choice(FONTS)
        self.credit = random.choice(CREDITS)
        self.size = random.integers(11, 17)
        self.right, self.bottom = random.integers(0, 2, 2)
        self.ink = [WHITE, WHITE, YELLOW, BLACK][random.integers(4)]
        self.colour = [RED, WHITE, BLUE, ORANGE][random.integers(4)]

    def on(self, picture: Image.Image) -> Image.Image:
        layer = Image.new("RGBA", picture.size)
        self._draw(ImageDraw.Draw(layer), *picture.size)
        return Image.alpha_composite(picture.convert("RGBA"), layer).convert("RGB")

    def _draw(self, draw: ImageDraw.ImageDraw, width: int, height: int) -> None:
        lot = self.random.integers

        def in_corner(
            text: str, pixels: float, fill: tuple[int, ...], inset: tuple[int, int] = (6, 6)
        ) -> None:
            x = width - inset[0] if self.right else inset[0]
            y = height - inset[1] if self.bottom else inset[1]
            draw.text(
                (x, y), text, fill, font(self.face, pixels), anchor="lr"[self.right] + "ad"[self.bottom]
            )

        match self.kind:
            case "text":
                in_corner(self.credit, self.size, self.ink)
            case "text that scales":
                in_corner(self.credit, self.size * (width if self.right else height) / 250, self.ink)
            case "half-transparent text":
                in_corner(self.credit, self.size + 3, (*WHITE, 128))
            case "faint central watermark":
                large = font(self.face, 2 * self.size)
                draw.text((width // 2, height // 2), self.credit, (*WHITE, 90), large, anchor="mm")
            case "changing date" | "changing, wandering date":
                day = f"{lot(1995, 2025)}-{lot(1, 13):02}-{lot(1, 29):02}"
                inset = (lot(4, 30), lot(4, 30)) if "wandering" in self.kind else (8, 8)
                in_corner(day, self.size - 2, ORANGE if self.bottom else WHITE, inset)
            case "logo":
                self._logo(draw, width - 34 if self.right else 10, height - 34 if self.bottom else 10)
            case "logo anywhere":
                self._logo(draw, lot(4, width - 28), lot(4, height - 28))
            case "ruler":
                self._ruler(draw, 10 + lot(0, 8), (height - 22 if self.bottom else 8) + lot(0, 5))
            case "border":
                draw.rectangle((0, 0, width - 1, height - 1), outline=self.ink, width=self.size - 8)

    def _logo(self, draw: ImageDraw.ImageDraw, x: int, y: int) -> None:
        side = self.size + 6
        draw.ellipse((x, y, x + side, y + side), outline=self.colour, width=2)
        centre = (x + side // 2, y + side // 2)
        draw.text(centre, self.credit[-1], self.colour, font(self.face, self.size), anchor="mm")

    def _ruler(self, draw: ImageDraw.ImageDraw, x: int, y: int) -> None:
        draw.line((x, y, x + 100, y), self.ink, 2)
        for tick in range(21):
            draw.line((x + 5 * tick, y, x + 5 * tick, y + (5 if tick % 5 else 10)), self.ink)


def as_jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    stream = io.BytesIO()
    picture.convert("RGB").save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def from_source(picture: Image.Image, kind: str, backdrop: Image.Image, random: np.random.Generator) -> bytes:
    """Return a JPEG of the picture at half its size, half as bright, or set in a part of a backdrop."""
    picture = picture.convert("RGB")
    if kind == "smaller":
        return as_jpeg(picture.reduce(2))
    if kind == "darker":
        return as_jpeg(picture.point(lambda level: level // 2))
    left, top = picture.width // 6, picture.height // 6
    corner = random.uniform(0, 0.3, 2) * backdrop.size
    part = (*corner, *(corner + 0.7 * np.array(backdrop.size)))
    framed = backdrop.convert("RGB").resize(picture.size, box=part)
    framed.paste(picture.crop((left, top, picture.width - left, picture.height - top)), (left, top))
    return as_jpeg(framed)


def copy_of(picture: Image.Image, kind: str, random: np.random.Generator) -> bytes:
    """Return a JPEG of the picture that is "recompressed", "resized", "turned" or "cropped" a little."""
    size = np.array(picture.size)
    if kind == "resized":
        picture = picture.resize(tuple((size * random.uniform(0.4, 1.5)).astype(int).tolist()))
    elif kind == "turned":
        picture = picture.transpose(random.choice(list(Image.Transpose)))
    elif kind == "cropped":
        margins = random.uniform(0, 0.08, (2, 2)) * size
        picture = picture.crop((*margins[0], *(size - margins[1])))
    return as_jpeg(picture, int(random.integers(20, 60)) if kind == "recompressed" else 80)

"""Recognise the folders in which a tool keeps a second copy of each picture, for people to look at."""

import posixpath
import re
from collections.abc import Sequence

from tileviz.engine.io.names import media_stem

_PREVIEWS = re.compile(
    r".*(visuali[sz](ations?|ed)|previews?|thumbnails?|overlays?)|(.*[ _-])?(viz|rendered)", re.IGNORECASE
)


def without_previews(pictures: list[str], kept: Sequence[str] = ()) -> list[str]:
    """Return the pictures but for those in a folder of previews, unless its name or path is in `kept`.

    Such a folder has a name that says so, and most of its pictures have a namesake outside it.
    """
    folders = {posixpath.dirname(picture) for picture in pictures}
    suspects = {
        folder
        for folder in folders
        if any(_PREVIEWS.fullmatch(part) and part not in kept for part in folder.split("/"))
        and folder not in kept
    }
    if not suspects:
        return pictures
    others = [picture for picture in pictures if posixpath.dirname(picture) not in suspects]
    copies = [picture for picture in pictures if posixpath.dirname(picture) in suspects]
    originals = {media_stem(posixpath.basename(picture)) for picture in others}
    namesakes = sum(media_stem(posixpath.basename(picture)) in originals for picture in copies)
    return others if 2 * namesakes > len(copies) else pictures

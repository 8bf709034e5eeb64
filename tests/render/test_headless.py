import os
import subprocess
import sys

import numpy as np
from PIL import Image

CAPTIONS = """
from pathlib import Path
from tileviz.render.figures import write_captioned
from tileviz.render.headless import headless_application
headless_application()
for letter in "iW":
    write_captioned(Path(f"{letter}.png"), 10, lambda painter, rect: None, 10 * letter)
"""


def test_figures_have_letters_on_a_system_without_fonts(tmp_path):
    def inked_width(name):
        with Image.open(tmp_path / name) as picture:
            return np.count_nonzero(np.asarray(picture.convert("L")).min(axis=0) < 128)

    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    environment = os.environ | {
        "FONTCONFIG_FILE": str(tmp_path / "fonts.conf"),
        "QT_QPA_FONTDIR": str(tmp_path),
    }
    subprocess.run([sys.executable, "-c", CAPTIONS], cwd=tmp_path, env=environment, check=True)
    # With no font, every letter is the same box, or nothing.
    assert inked_width("W.png") > 4 * inked_width("i.png") > 0

"""Draw the manual's pictures again: python docs/draw_figures.py examples/*.py docs/tutorial.md

An example's figure goes into the gallery. Of a page's figures, those that it shows are kept.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

FIGURES = Path(__file__).with_name("figures")
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
NAMED_FILE = re.compile(r'^```\w+ title="(.+?)"\n(.*?)^```', re.MULTILINE | re.DOTALL)


def shrink(picture: Path, target: Path, height: int) -> None:
    with Image.open(picture) as image:
        small = image.convert("RGB")
    small.thumbnail((4 * height, height), Image.Resampling.LANCZOS)
    small.quantize(128, Image.Quantize.MAXCOVERAGE).save(target, optimize=True)


def draw(source: Path) -> None:
    text, is_example = source.read_text(encoding="utf-8"), source.suffix == ".py"
    with TemporaryDirectory() as folder:
        script = Path(folder, "script.py")
        code = text if is_example else "\n".join(PYTHON_BLOCK.findall(text))
        script.write_text(code, encoding="utf-8")
        for name, content in NAMED_FILE.findall(text):
            Path(folder, name).write_text(content, encoding="utf-8")
        subprocess.run([sys.executable, script], cwd=folder, check=True)
        for picture in Path(folder).glob("*.png"):
            if is_example:
                shrink(picture, FIGURES / "examples" / picture.name, height=280)
            elif f"figures/{picture.name}" in text:
                shrink(picture, FIGURES / picture.name, height=420)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        draw(Path(name))

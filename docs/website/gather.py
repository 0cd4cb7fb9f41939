"""Gather the site's pages in build/pages, laid out as in the repository so that links hold.

GitHub shows a linked script or folder by itself. The site needs a page for each, made here.
"""

import os
import re
import shutil
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PICTURES = (".png", ".gif", ".svg")
LANGUAGES = {".py": "python", ".c": "c", ".cff": "yaml", ".toml": "toml"}

LINKED_PATH = re.compile(r"(?<=\]\()[\w./-]+(?=[)#])")
TABLES_OF_NAMES = re.compile(r"^### `lexicon_abm[\w.]*`\n(?:(?!#).*\n)*", re.MULTILINE)
FIRST_CELL = re.compile(r"^\|.+?\|", re.MULTILINE)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def page_of_source(path: Path, name: Path) -> str:
    """A file, or all of a folder's programs. Searching them would bury the manual's hits."""
    text = f"---\nsearch:\n  exclude: true\n---\n\n# `{name.as_posix()}`\n"
    programs = sorted(file for file in path.glob("*") if file.suffix in LANGUAGES)
    for file in programs if path.is_dir() else [path]:
        if path.is_dir():
            text += f"\n## `{file.name}`\n"
        code = file.read_text(encoding="utf-8").rstrip()
        text += f"\n````{LANGUAGES.get(file.suffix, 'text')}\n{code}\n````\n"
    return text


def link_on_the_site(root: Path, out: Path, page: Path, link: re.Match[str]) -> str:
    target = (page.parent / link[0]).resolve()
    if not (target.exists() and target.is_relative_to(root)):
        raise SystemExit(f"{page.relative_to(root)} links to {link[0]}, which is not there.")
    name = target.relative_to(root)
    if target.suffix == ".md":
        return link[0]
    if target.suffix in PICTURES:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(target, out / name)
        return link[0]
    write(out / f"{name}.md", page_of_source(target, name))
    return Path(os.path.relpath(f"{target}.md", page.parent)).as_posix()


def api_entries(root: Path) -> dict[str, str]:
    """For each public name, the link to its entry from a page in docs/."""
    return {
        path.rpartition(".")[2]: f"api/{page.name}#{path}"
        for page in root.glob("docs/api/*.md")
        for path in re.findall(r"^::: (\S+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    }


def with_links_to_the_api(entries: dict[str, str], tables: re.Match[str]) -> str:
    """In the reference's tables of public names, each leads to its entry."""

    def linked(name: re.Match[str]) -> str:
        return f"[{name[0]}]({entries[name[1]]})" if name[1] in entries else name[0]

    return FIRST_CELL.sub(lambda cell: re.sub(r"(?<!\[)`(\w+)`", linked, cell[0]), tables[0])


def pages_of(root: Path) -> list[Path]:
    return [root / "README.md", root / "CHANGELOG.md", *root.glob("docs/**/*.md")]


def check_navigation(root: Path) -> None:
    """Zensical does not check that it lists exactly the pages that there are."""
    listed = re.findall(r"\S+\.md$", (root / "mkdocs.yml").read_text("utf-8"), re.MULTILINE)
    if odd := {page.relative_to(root).as_posix() for page in pages_of(root)} ^ {*listed}:
        raise SystemExit(f"The `nav` of mkdocs.yml and the pages differ in {', '.join(odd)}.")


def gather(root: Path, out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    link_names = partial(with_links_to_the_api, api_entries(root))
    for page in pages_of(root):
        text = page.read_text(encoding="utf-8")
        text = LINKED_PATH.sub(partial(link_on_the_site, root, out, page), text)
        write(out / page.relative_to(root), TABLES_OF_NAMES.sub(link_names, text))
    for style in root.glob("docs/website/*.css"):
        write(out / style.relative_to(root), style.read_text(encoding="utf-8"))


if __name__ == "__main__":
    check_navigation(ROOT)
    gather(ROOT, ROOT / "build" / "pages")

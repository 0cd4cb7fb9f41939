"""Write what follows from the settings' declarations. Run it after changing one.

That is the reference's tables, and the stub that shows the features' files to type checkers.
"""

import re
from pathlib import Path

from lexicon_abm import features
from lexicon_abm.simulation.settings import DECLARATIONS, DEFAULTS, GROUPS

REFERENCE = Path(__file__).with_name("reference.md")
STUB = Path(features.__file__).with_suffix(".pyi")
GENERATED = re.compile(r"(?<=<!-- settings_table.py -->\n).*(?=<!-- end -->)", re.DOTALL)


def row(name: str) -> str:
    declared, default = DECLARATIONS[name], DEFAULTS[name]
    names = ", ".join(f"`{one}`" for one in (name, declared.flag) if one)
    text = declared.help
    if declared.choices:
        text += f" One of {', '.join(f'`{choice}`' for choice in declared.choices)}."
    if default is not None:
        text += f" By default {default:,}." if type(default) is int else f" By default `{default}`."
    return f"| {names} | {text} |\n"


def tables() -> str:
    return "".join(
        f"\n### {title}\n\n| Setting | Meaning |\n| --- | --- |\n{''.join(map(row, names))}"
        for title, names in GROUPS.items()
    )


def current_reference() -> str:
    return GENERATED.sub(lambda _: tables() + "\n", REFERENCE.read_text(encoding="utf-8"))


def current_stub() -> str:
    imports = "".join(f"from . import {name} as {name}\n" for name in features.__all__)
    return f"# Written by docs/settings_table.py.\n{imports}"


if __name__ == "__main__":
    REFERENCE.write_text(current_reference(), encoding="utf-8")
    STUB.write_text(current_stub(), encoding="utf-8")

"""A Markdown extension that turns the formulas which Arithmatex has found into MathML.

Browsers draw that by themselves, so the site needs no script or font from another host.
"""

import html
import re

from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor

FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def as_mathml(found: re.Match[str]) -> str:
    tag, latex = found[1], html.unescape(found[2])
    mathml = convert(latex, display="block" if tag == "div" else "inline")
    if unknown := re.search(r"\\[a-zA-Z]+", mathml):  # which the converter passes through
        raise ValueError(f"{unknown[0]} cannot be drawn, in the formula {latex}")
    return f'<{tag} class="formula">{mathml}</{tag}>'


class _Converter(Postprocessor):
    def run(self, text: str) -> str:
        return FORMULA.sub(as_mathml, text)


class Formulas(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.postprocessors.register(_Converter(md), "formulas", 0)

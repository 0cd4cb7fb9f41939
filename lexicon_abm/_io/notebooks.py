"""How things show themselves in a notebook."""

from html import escape

import pandas as pd


def as_html(caption: str, table: pd.DataFrame) -> str:
    """Return a caption and a table as HTML, escaped and hidden from MathJax."""
    shown = table.to_html(index=False, max_rows=30, float_format="{:.4g}".format, na_rep="")
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p>{shown}</div>'

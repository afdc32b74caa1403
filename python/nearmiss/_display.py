"""HTML for notebooks. All text is escaped here."""

from collections.abc import Sequence
from html import escape


def html_summary(text: str, passed: bool) -> str:
    """The terminal's summary, with its first line, the verdict, set off."""
    verdict, _, rest = text.partition("\n")
    colour = "#2e9e4f" if passed else "#d6453d"
    return (f'<div style="border-left: 4px solid {colour}; padding-left: 1em">'
            f"<p><b>{_text(verdict)}</b></p><pre>{escape(rest.strip(chr(10)))}</pre></div>")


def html_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]],
               is_open: bool = False) -> str:
    """A table that folds away; nothing if it has no rows."""
    if not rows:
        return ""
    body = "".join(_row("td", row) for row in rows)
    return (f"<details{' open' if is_open else ''}><summary>{title} ({len(rows):,})</summary>"
            f"<table><thead>{_row('th', header)}</thead><tbody>{body}</tbody></table></details>")


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{_text(cell)}</{tag}>'
                            for cell in cells) + "</tr>"


def _text(text: str) -> str:
    # The classes keep a notebook from typesetting what lies between two dollar signs.
    return f'<span class="tex2jax_ignore mathjax_ignore">{escape(text)}</span>'

"""Users' text in LaTeX."""

import re

from pylatexenc.latexencode import unicode_to_latex


def escaped(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(escaped('[a_b] "5%" --|'))
    {[}a\_b] "5\%" -{}-\textbar{}
    """
    text = '"'.join(unicode_to_latex(part, unknown_char_warning=False) for part in text.split('"'))
    # After the end of a row, [ and * would be read as its options.
    text = re.sub(r"^[\[*]", r"{\g<0>}", text)
    # The default fonts have a dash in the place of |, and join -- into one.
    return re.sub("-(?=-)", "-{}", text).replace("|", r"\textbar{}")

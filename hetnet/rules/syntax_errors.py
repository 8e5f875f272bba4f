"""A parser's complaint as a message with a cure, above all for the habits of other dialects."""

import re
from collections.abc import Set

from lark import UnexpectedInput, UnexpectedToken

from hetnet.core.errors import InputError
from hetnet.rules.syntax import OPERATORS, Place

_TOKENS = {
    "SEMICOLON": "';'",
    "AMPERSAND": "'&'",
    "LPAR": "'('",
    "RPAR": "')'",
    "RSQB": "']'",
    "COMMA": "','",
    "NAME": "a name",
    "CAPITAL": "a word with a capital",
    "NUMBER": "a number",
    "STRING": "a quoted string",
    "COMPARISON": "a comparison",
}


def syntax_error(error: UnexpectedInput, text: str, file: str | None) -> InputError:
    # Asking the parser gives the tokens that really fit, where the error lists too many.
    expected = error.interactive_parser.accepts()
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    start = len(text) if at_end else error.pos_in_stream or 0
    found = re.match(r"\w{1,40}|.?", text[start:], re.S)[0]  # type: ignore[index]
    problem = "the program ends too soon" if at_end else f"unexpected {found!r}"
    cure = _cure(text[:start], found, text[start:], expected)
    return Place(file, error.line, error.column).error(f"syntax error: {problem}", cure)


def _cure(before: str, found: str, rest: str, expected: Set[str]) -> str:
    gap = before[len(before.rstrip()) :]
    starts_statement = "NAME" in expected and "CAPITAL" not in expected
    ends_head = "SEMICOLON" in expected and "AMPERSAND" not in expected
    if found == "," and "AMPERSAND" in expected:
        return "Join the parts of a body with '&'."
    if found == "." and "SEMICOLON" in expected:
        return "End a statement with ';'."
    if ends_head and re.match(r":=|:\s+-|:[–−]|<-|←", rest):
        return "Write ':-' between the head and the body."
    if ends_head and found in ("|", ":"):
        return "A head takes no '|' or ':'. Put it on an atom of the body: h(X) :- a(X, Y) | ();"
    if rest.startswith("::"):
        return "A weight stands alone before its fact or rule: 0.7 field(title);"
    if found in ('"', "'") and "STRING" in expected:
        return f"Close the string with {found} on the same line."
    if found in ("“", "”", "‘", "’"):
        return 'Use straight quotes: "like this".'
    if found in ("%", "/") and "DIRECTIVE" in expected:
        return "A comment starts with '#'."
    if found[:1].isupper() and starts_statement:
        return f"A predicate starts with a lower-case letter: {found[0].lower()}{found[1:]}."
    if (found.isdigit() or found == "|") and starts_statement and before.rstrip()[-1:].isdigit():
        return "A number before a statement is its weight. Remove any line numbers."
    if found[:1].isalpha() and re.search(r"\bnot$", before.rstrip()[-4:]):
        return f"Negation is written !{found}(...)."
    if found.upper() in OPERATORS and {"CAPITAL", "LPAR"} <= expected:
        return f"Operators are written in capitals: {found.upper()}."
    if "SEMICOLON" in expected and (not found or "\n" in gap):
        return "End the statement before this point with ';'."
    choices = " or ".join(words for token, words in _TOKENS.items() if token in expected)
    if "COMMA" in expected and not gap:
        return f"Expected {choices}. Put a constant that is not a plain name in quotes."
    return f"Expected {choices}."

"""Checking a SPARQL query before it runs. It imports little, so worker processes start fast."""

import re
from collections.abc import Mapping
from itertools import accumulate

import pyoxigraph as ox

from hetnet.core.errors import InputError

_ESCAPE = re.compile(r"\\u(00[4-7][0-9a-fA-F])|\\U0000(00[4-7][0-9a-fA-F])")
_SERVICE = re.compile(r"(?i)(?<=servic)e")
# Strings, IRIs, comments, escapes and variables: the places where a keyword is no keyword.
TOKEN = re.compile(
    r"""\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"""|<[^<>"{}|^`\\\s]*>|#.*|\\.|[?$](?P<variable>\w+)"""
)
_IRI = re.compile(
    TOKEN.pattern + r"|(?<![\w-])(?P<prefix>[\w-]*):(?P<local>(?:\\.|[\w%:-]|\.(?=[\w%:-]))+)"
)
_PREFIX = re.compile(r"(?i)\bprefix\s+([\w-]*):\s*<([^<>]*)>")
# The engine recurses into brackets and along chains of operators, until its stack overflows.
_MOST_NESTING = 100
_MOST_MARKS = 2000
_NAME_OR_DATA = re.compile(r"(?i):[\w.-]*[\w-]|\bvalues\b[^{}]{0,1000}\{[^{}]*\}")


def check_query(sparql: str, prefixes: Mapping[str, str], file: str | None = None) -> list[str]:
    """Refuse a query that is invalid or uses SERVICE; return the variables that it selects.

    The engine cannot turn SERVICE off, so its own parser is asked about a copy in which that
    word is misspelt. A copy that still parses had the word only in names, strings and comments.
    """
    plain = _ESCAPE.sub(_unescaped_letter, sparql)
    _check_size(plain, file or "the query")
    # Letters that the query lacks, so that names which differ still differ in the copy.
    used = set(plain).union(*prefixes)
    spare = (letter for letter in map(chr, range(0x4E00, 0xD7FF)) if letter not in used)
    marks = dict(zip("eE", spare, strict=False))
    if len(marks) < 2:
        raise InputError("the query uses too many different characters", file=file)

    def misspelt(text: str) -> str:
        return _SERVICE.sub(lambda letter: marks[letter[0]], text)

    try:
        answer = ox.Store().query(
            misspelt(plain), prefixes={misspelt(name): iri for name, iri in prefixes.items()}
        )
    except (SyntaxError, ValueError) as error:
        raise _syntax_error(plain, str(error), file) from error
    except RuntimeError as error:
        raise InputError(f"the query cannot be run: {error}", file=file) from error
    selected = answer.variables if isinstance(answer, ox.QuerySolutions) else []
    restored = {ord(mark): letter for letter, mark in marks.items()}
    return [variable.value.translate(restored) for variable in selected]


def with_present_iris(sparql: str, prefixes: Mapping[str, str], aliases: Mapping[str, str]) -> str:
    """A query in which an entity's other name, such as `id:KEY`, gives way to its IRI."""
    declared = {**prefixes, **dict(_PREFIX.findall(sparql))}

    def present(token: re.Match[str]) -> str:
        iri = token[0][1:-1] if token[0].startswith("<") else ""
        if token["prefix"] in declared:
            iri = declared[token["prefix"]] + token["local"].replace("\\", "")
        return f"<{aliases[iri]}>" if iri in aliases else token[0]

    return _IRI.sub(present, sparql) if aliases else sparql


def _check_size(sparql: str, file: str) -> None:
    marks = re.findall(r"[][(){}+*/!|&^.,;<-]", _NAME_OR_DATA.sub(" ", TOKEN.sub(" ", sparql)))
    if len(marks) > _MOST_MARKS:
        problem = f"it has more than {_MOST_MARKS:,} brackets, operators and separators"
        raise InputError(problem, file=file, cure="Put long lists in VALUES, or split the query.")
    if max(accumulate((m in "([{") - (m in ")]}") for m in marks), default=0) > _MOST_NESTING:
        problem = f"its brackets are nested more than {_MOST_NESTING} deep"
        raise InputError(problem, file=file, cure="Flatten them.")


def _unescaped_letter(escape: re.Match[str]) -> str:
    character = chr(int(escape[1] or escape[2], 16))
    return character if character.isalpha() else escape[0]


def _syntax_error(sparql: str, message: str, file: str | None) -> InputError:
    place = re.search(r"at (\d+):(\d+)", message)
    line, column = (int(place[1]), int(place[2])) if place else (None, None)
    code = TOKEN.sub(" ", sparql)
    if re.search(r"(?i)(?<![\w:])service(?:silent)?(?![\w:])", code):
        problem, cure = "SERVICE is not allowed", "hetnet never calls out: load the data as a file."
    elif re.search(r"(?i)(?<![\w:])(insert|delete|load|clear|drop|create)(?![\w:])", code):
        problem, cure = "this is an update", "Use SELECT, ASK, CONSTRUCT or DESCRIBE."
    elif "Prefix not found" in message:
        problem, cure = "a prefix is unknown", "Declare it with PREFIX."
    else:
        problem, cure = "this is not valid SPARQL", "Check the spelling, braces and dots there."
    return InputError(problem, file=file or "the query", line=line, column=column, cure=cure)

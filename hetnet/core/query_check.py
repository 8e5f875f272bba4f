"""Checking a SPARQL query before it runs. It imports little, so worker processes start fast."""

import difflib
import re
from collections.abc import Iterator, Mapping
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
_AGGREGATE = re.compile(r"(?i)(?<![\w:?])(?:count|sum|avg|min|max|sample|group_concat)\s*\(")
_GROUP_BY = re.compile(r"(?is)\s*group\s+by(.*?)(?:(?<![\w?])(?:having|order|limit|offset)\b|}|$)")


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
        raise _syntax_error(plain, str(error), prefixes, file) from error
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


def _syntax_error(
    sparql: str, message: str, prefixes: Mapping[str, str], file: str | None
) -> InputError:
    """The parser says only what it expected where it gave up, so the cause is looked for here."""
    place = re.search(r"at (\d+):(\d+)", message)
    line, column = (int(place[1]), int(place[2])) if place else (None, None)
    code, declared = TOKEN.sub(" ", sparql), {"_", *prefixes, *dict(_PREFIX.findall(sparql))}
    unknown = (name for name in _IRI.finditer(sparql) if name["prefix"] not in (None, *declared))
    if re.search(r"(?i)(?<![\w:])service(?:silent)?(?![\w:])", code):
        problem, cure = "SERVICE is not allowed", "hetnet never calls out: load the data as a file."
    elif re.search(r"(?i)(?<![\w:])(insert|delete|load|clear|drop|create)(?![\w:])", code):
        problem, cure = "this is an update", "Use SELECT, ASK, CONSTRUCT or DESCRIBE."
    elif name := next(unknown, None):
        before = sparql[: name.start()].split("\n")
        line, column = len(before), len(before[-1]) + 1
        problem = f"the prefix {name['prefix']}: is unknown"
        cure = f"Declare it with PREFIX {name['prefix']}: <…>."
        for close in difflib.get_close_matches(name["prefix"], declared, 1):
            cure = f"Did you mean {close}:? If not, d{cure[1:]}"
    elif variable := next(_ungrouped(sparql), None):
        line = column = None
        problem = f"?{variable} is selected, but neither grouped nor aggregated"
        cure = f"Add it to GROUP BY, or select (SAMPLE(?{variable}) AS ?one)."
    elif "SELECT * is not authorized" in message:
        problem, cure = "SELECT * does not go with GROUP BY", "Name the grouped variables."
    else:
        problem, cure = "this is not valid SPARQL", "Check the spelling, braces and dots there."
    return InputError(problem, file=file or "the query", line=line, column=column, cure=cure)


def _ungrouped(sparql: str) -> Iterator[str]:
    """The variables that a grouping query, or one within it, may not select.

    >>> list(_ungrouped("SELECT ?a ?b (MAX(STR(?c)) AS ?n) { ?a ?b ?c } GROUP BY ?a"))
    ['b']
    """
    code = TOKEN.sub(lambda token: f" ?{token['variable']} " if token["variable"] else " ", sparql)
    for select in re.finditer(r"(?i)(?<![\w:?])select\b([^{]*)\{", code):
        selected, group = select[1], _GROUP_BY.match(_after_closing(code[select.end() :], "{}"))
        while aggregate := _AGGREGATE.search(selected):
            after = _after_closing(selected[aggregate.end() :], "()")
            selected = selected[: aggregate.start()] + after
        if group or selected != select[1]:
            allowed = re.findall(r"(?i)\bas\s+\?(\w+)", selected)
            allowed += re.findall(r"\?(\w+)", group[1] if group else "")
            yield from (name for name in re.findall(r"\?(\w+)", selected) if name not in allowed)


def _after_closing(text: str, brackets: str) -> str:
    """What follows the bracket that closes one which opened before the text."""
    depths = accumulate((mark == brackets[0]) - (mark == brackets[1]) for mark in text)
    return next((text[end:] for end, depth in enumerate(depths, 1) if depth < 0), "")

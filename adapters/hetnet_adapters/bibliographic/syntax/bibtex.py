"""The syntax of BibTeX: entries, macros and `#`.

bibtexparser gives neither `#` nor the place of a field, which writing back needs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hetnet.core.errors import listed
from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.syntax.tagged import CUT_SHORT, IS_REPLY, REPLY

# A comment line, the start of an entry (an e-mail address starts none), or what is out of place.
_START = re.compile(
    r"%[^\r\n]*|(?:(?<!\w)@|@(?=\w+\{))[ \t]*([A-Za-z][\w-]*)\s*([{(]|\Z)"
    r"|(?<![^\r\n])[ \t]*+(?i:(?P<field>(?:title|author|year|journal|abstract|keywords)[ \t]*=)"
    rf"|(?P<page>{REPLY}))"
)
_KEY = re.compile(r"\s*+((?:[ \t]*+[^\s,={}])*)\s*+(?=,|[})])")
_GAP = re.compile(r"(?:[\s,]+|%[^\r\n]*)*+")
_NAME = re.compile(r'([^\s=,{}"#@][^=,{}"#\r\n]{0,60}?)\s*=\s*')
_FLAT = re.compile(r'\{([^{}]*+)(?<!\\)\}|"([^{}"\\]*+)"')
# Nearly every field: a plain name, and a value in braces.
_USUAL = re.compile(r"[\s,]*+([A-Za-z][\w-]{0,60})\s*+=\s*+(\{[^}]{0,20000}+(?<!\\)\})(?!\s*+#)")
_WORD = re.compile(r'[^\s,#{}()"=]+')
_JOIN = re.compile(r"\s*#\s*")
_DELIMITER = re.compile(r'\\["{}]|[{}"]|[\r\n]@[A-Za-z]+[ \t]*\{[^\s,{}]*,[ \t]*[\r\n]')
# Some publishers repeat these fields, once for each item.
_LISTS = {"author": " and "} | dict.fromkeys(
    ("keywords", "keyword", "author_keywords", "groups", "affiliation"), ";"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass
class BibtexEntry:
    type: str
    key: str
    line: int
    # Values by lower-case name, with macros expanded and LaTeX as it is.
    fields: dict[str, str] = field(default_factory=dict)
    # Where the value of each `keywords` field lies, delimiters included.
    keywords_spans: list[tuple[int, int]] = field(default_factory=list)
    # Where the last field, or the key, ends.
    end: int = 0


class _Malformed(Exception):
    pass


class _Macros(dict[str, str]):
    """As in BibTeX, a file may use the @strings of the files before it."""

    def __init__(self, reading: Reading) -> None:
        super().__init__({month: month for month in _MONTHS})

    def finish(self) -> None:
        """Macros leave nothing in the graph."""


class Scanner:
    """
    >>> from hetnet.formats import ReadOptions
    >>> text = '@string{j = "Acta"}\\n@Article{a1, journal = j # { Inf.}, year = 1983}'
    >>> source = Source.of_bytes(b"", "a.bib")
    >>> [entry.fields for entry in Scanner(text, source, Reading(ReadOptions())).entries()]
    [{'journal': 'Acta Inf.', 'year': '1983'}]
    """

    def __init__(self, text: str, source: Source, reading: Reading) -> None:
        self._text, self._source, self._reading = text, source, reading
        self._macros = reading.collector(_Macros)
        self._undefined: dict[str, None] = {}
        # The number of @strings so far.
        self.defined = 0
        # Each @preamble and @comment, as it is written.
        self.asides: list[str] = []
        self._position = 0
        self._skips_escaped = False

    def entries(self) -> Iterator[BibtexEntry]:
        text, line, counted = self._text, 1, 0
        newline = "\n" if "\n" in text else "\r"
        strays: list[int] = []
        is_reported = False
        while start := _START.search(text, self._position):
            self._position = start.end()
            line, counted = line + text.count(newline, counted, start.start()), start.start()
            if start["page"]:
                self._reading.bad(IS_REPLY, self._source, line, CUT_SHORT)
            elif start["field"] and not is_reported:
                strays.append(line)
                is_reported = True
            elif start[1]:
                try:
                    entry, is_reported = self._lenient_block(start, line), False
                except _Malformed as error:
                    self._reading.bad(f"in this @{start[1]}, {error}", self._source, line)
                    self._position, is_reported = start.end(), True
                else:
                    if start[1].lower() in ("comment", "preamble") and start[2] == "{":
                        self.asides.append(text[start.start() : self._position])
                    yield from filter(None, [entry])
        if strays:
            # People also remove the @ to put an entry out of use.
            problem = f"passed over fields outside any entry, from line {listed(strays)}"
            self._reading.warn(f"{problem}: is an @ or a {{ missing?", self._source)
        if self._undefined:
            problem = f"no @string defines {listed(self._undefined)}; each stands for itself"
            self._reading.warn(problem, self._source)

    def _lenient_block(self, start: re.Match[str], line: int) -> BibtexEntry | None:
        r"""BibTeX counts \{ as a brace. Web of Science and JabRef do not, and leave it unpaired."""
        self._skips_escaped = False
        try:
            return self._block(start[1].lower(), start[2], line)
        except _Malformed:
            self._position, self._skips_escaped = start.end(), True
            return self._block(start[1].lower(), start[2], line)

    def _block(self, type: str, opening: str, line: int) -> BibtexEntry | None:
        if type in ("comment", "preamble"):
            if opening == "{":
                self._position = self._closing(self._position, "}", is_comment=True)
            return None
        entry = BibtexEntry(type, "", line, end=self._position)
        if type != "string" and (key := _KEY.match(self._text, self._position)):
            entry.key, entry.end = key[1], key.end(1)
        self._fields(entry, "}" if opening == "{" else ")")
        if type == "string":
            self._macros |= entry.fields
            self.defined += 1
            return None
        return entry

    def _fields(self, entry: BibtexEntry, closing: str) -> None:
        text = self._text
        while True:
            usual = _USUAL.match(text, entry.end)
            if usual and "{" not in (value := usual[2][1:-1]):
                name, (start, entry.end) = usual[1].lower(), usual.span(2)
            elif found := self._name(entry.end, closing):
                name, start = found[1].lower(), found.end()
                value, entry.end = self._value(start, name)
            else:
                return
            if name == "keywords":
                entry.keywords_spans.append((start, entry.end))
            if not (earlier := entry.fields.get(name)):
                entry.fields[name] = value
            elif name in _LISTS and value != earlier:
                entry.fields[name] = _LISTS[name].join((earlier, value))

    def _name(self, position: int, closing: str) -> re.Match[str] | None:
        """The name of the next field; None at the end of the entry."""
        text = self._text
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        if text.startswith(closing, position):
            self._position = position + 1
            return None
        if found := _NAME.match(text, position):
            return found
        excerpt = text[position : position + 30].splitlines()[:1]
        if not excerpt or text.find(closing, position) < 0:
            raise _Malformed("the file ends too soon")
        raise _Malformed(f"{excerpt[0]!r} stands where a field or {closing} should")

    def _value(self, position: int, name: str) -> tuple[str, int]:
        text, parts = self._text, []
        while True:
            if flat := _FLAT.match(text, position):
                part, position = flat[1] or flat[2] or "", flat.end()
            elif (opening := text[position : position + 1]) in ("{", '"'):
                end = self._closing(position + 1, "}" if opening == "{" else '"')
                part, position = text[position + 1 : end - 1], end
            elif word := _WORD.match(text, position):
                part, position = self._macros.get(word[0].lower(), word[0]), word.end()
                if word[0].lower() not in self._macros and word[0][0].isalpha() and name != "month":
                    self._undefined[word[0]] = None
            else:
                part = ""
            parts.append(part)
            if not (joined := _JOIN.match(text, position)):
                return "".join(parts), position
            position = joined.end()

    def _closing(self, position: int, wanted: str, is_comment: bool = False) -> int:
        """Just past the delimiter that ends a value. A value never runs into the next entry."""
        depth = 0
        for found in _DELIMITER.finditer(self._text, position):
            token = found[0]
            if token in ("\\{", "\\}") and not self._skips_escaped:
                token = token[1]
            elif token[0] == "\\":
                continue
            if token == wanted and not depth:
                return found.end()
            if len(token) > 2 and not is_comment:
                raise _Malformed("a brace or quote is never closed")
            depth += ("{" in token) - (token == "}")
            if depth < 0:
                raise _Malformed("a quote is never closed")
        raise _Malformed("a brace or quote is still open where the file ends")

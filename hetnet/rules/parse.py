"""From text to rules and directives, or to a syntax error that says what was expected."""

import math
import re
from collections.abc import Iterable, Set
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from hetnet.core.errors import InputError, suggestion
from hetnet.rules import limits, syntax
from hetnet.rules.syntax import (
    OPERATORS,
    Atom,
    Comparison,
    Constant,
    Directive,
    Expression,
    Factor,
    Operation,
    Place,
    Rule,
    Share,
    Term,
    Top,
    Variable,
)

_SHARES = {name: name for name in ("TF", "EUCLIDEAN", "DF", "MAX_IDF")} | {"DISJOINT": "TF"}
_DIRECTIVES = {
    "_import": "_import(knn);",
    "_sort": "_sort(score);",
    "_rounds": "_rounds(rank, 20);",
    "_model": '_model(learned, "svm");',
}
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


def parse(text: str, file: str | None = None) -> list[Rule | Directive]:
    """The statements of a program.

    >>> print(*parse("0.5 h DISJOINT(X) :- a(X,Y)|(X) & !b(Y);"))
    0.5 h SUM(X) :- a(X, Y) | (X) & !b(Y);
    """
    try:
        return _Builder(file).transform(_parser().parse(text))
    except UnexpectedInput as error:
        raise syntax_error(error, text, file) from None
    except VisitError as error:
        raise error.orig_exc from None


def parse_tuple(text: str) -> Atom:
    """A fact that a user asks about."""
    cure = "Write a predicate with constants, quoting any that is not a plain name: "
    error = InputError(f"{text!r} is not a tuple", cure=cure + 'score(db, "P-1").')
    try:
        statements = parse(text.rstrip().removesuffix(";") + ";")
    except InputError:
        raise error from None
    fact = statements[0] if len(statements) == 1 else None
    if not isinstance(fact, Rule) or fact.body:
        raise error
    if any(isinstance(term, Variable) for term in fact.head.terms):
        raise error
    return fact.head


@cache
def _parser() -> Lark:
    return Lark(files(__package__).joinpath("grammar.lark").read_text("utf-8"), parser="lalr")


@v_args(inline=True)
class _Builder(Transformer_NonRecursive):
    def __init__(self, file: str | None) -> None:
        super().__init__(visit_tokens=False)
        self.file = file

    def start(self, *statements: Rule | Directive) -> list[Rule | Directive]:
        return list(statements)

    def directive(self, name: Token, arguments: tuple[Term, ...]) -> Directive:
        example = _DIRECTIVES[self._known(name, _DIRECTIVES, "directive")]
        texts = tuple(term.text for term in arguments if isinstance(term, Constant))
        if not len(texts) == len(arguments) == example.count(",") + 1:
            raise self._at(name).error(f"{name} has the wrong arguments", f"Write it as {example}")
        count = texts[-1]
        if name == "_rounds" and not (count.isdecimal() and 0 < float(count) <= limits.ROUNDS):
            cure = f"Give a count from 1 to {limits.ROUNDS}."
            raise self._at(name).error(f"cannot run {count} rounds", cure)
        return Directive(str(name), texts, place=self._at(name))

    def rule(self, weight: Constant | None, head: Atom, *body: Any) -> Rule:
        literals = tuple(literal for literal in body if literal is not None)
        if len(literals) > limits.BODY_PARTS:
            problem = f"this body has more than {limits.BODY_PARTS} parts"
            raise head.place.error(problem, "Give some of them a predicate of their own.")
        return Rule(head, literals, float(weight.text) if weight else 1.0, place=head.place)

    def negation(self, atom: Atom) -> Atom:
        return replace(atom, negated=True)

    def comparison(self, left: Expression, operator: Token, right: Expression) -> Comparison:
        return Comparison(str(operator), left, right, place=self._at(operator))

    def factor(self, value: Expression) -> Factor:
        return Factor(value, place=value.place)

    def goal(self, atom: Atom, *rest: Any) -> Atom:
        *modifiers, weight = rest
        if len(modifiers) > limits.MODIFIERS:
            problem = f"this atom has more than {limits.MODIFIERS} of '|' and ':'"
            raise atom.place.error(problem, "Move some to another rule.")
        weight_as = self._variable(weight) if weight else None
        return replace(atom, modifiers=tuple(modifiers), weight_as=weight_as)

    def atom(self, name: Token, operator: Token | None, terms: tuple[Term, ...]) -> Atom:
        canonical = OPERATORS[self._known(operator, OPERATORS, "operator")] if operator else None
        return Atom(str(name), terms, canonical, place=self._at(name))

    def share(self, kind: Token | None, key: tuple[Term, ...]) -> Share:
        canonical = _SHARES[self._known(kind, _SHARES, "normalisation")] if kind else "TF"
        return Share(canonical, self._key(key))

    def top(self, count: Token, key: tuple[Term, ...] | None) -> Top:
        if not count.isdigit() or not 0 < float(count) < 2**31:
            raise self._at(count).error(f"cannot keep {count} tuples", "Give a count such as 45.")
        return Top(int(float(count)), self._key(key or ()), key_omitted=key is None)

    def arguments(self, *terms: Term) -> tuple[Term, ...]:
        return terms

    def number(self, *tokens: Token) -> Constant:
        text, digits = "".join(tokens), tokens[-1]
        if not math.isfinite(float(text)):
            raise self._at(digits).error(f"{text} is too large", "Numbers end near 1e308.")
        # Whole numbers keep their digits: they are often identifiers.
        text = text if digits.isdigit() else syntax.number_text(float(text))
        return Constant(text, numeric=True, place=self._at(digits))

    def term(self, token: Token) -> Term:
        place = self._at(token)
        if token == "_" or token[0].isupper():
            return self._variable(token)
        if token.type == "STRING":
            return Constant(_unquote(token), place=place)
        return Constant(token[1:-1] if token.type == "IRI" else str(token), place=place)

    def infix(self, left: Expression, operator: Token, right: Expression) -> Operation:
        return self._operation(operator, operator, left, right)

    def negative(self, minus: Token, operand: Expression) -> Operation:
        return self._operation("NEG", minus, operand)

    def call(self, name: Token, *operands: Expression) -> Operation:
        count = syntax.FUNCTIONS[self._known(name, syntax.FUNCTIONS, "function")]
        if len(operands) != count:
            example = f"{name}({'X, Y' if count == 2 else 'X'})"
            raise self._at(name).error(f"{name} has the wrong arguments", f"Write {example}.")
        return self._operation(name, name, *operands)

    def _operation(self, name: str, token: Token, *operands: Expression) -> Operation:
        operation = Operation(str(name), operands, place=self._at(token))
        if operation.depth > limits.FORMULA_DEPTH:
            raise operation.place.error(*limits.TOO_DEEP)
        return operation

    def _variable(self, token: Token) -> Variable:
        """Each `_` gets a name of its own, so that two of them never join."""
        name = f"_{token.start_pos}" if token == "_" else str(token)
        return Variable(name, place=self._at(token))

    def _key(self, terms: tuple[Term, ...]) -> tuple[Variable, ...]:
        for term in terms:
            if isinstance(term, Constant):
                raise term.place.error(f"{term} is a constant", "A key lists variables.")
        return syntax.distinct_variables(terms)

    def _known(self, token: Token, known: Iterable[str], kind: str) -> str:
        if token not in known:
            cure = f"{suggestion(token, known)}The choices are: {', '.join(known)}."
            raise self._at(token).error(f"there is no {kind} {token}", cure)
        return str(token)

    def _at(self, token: Token) -> Place:
        return Place(self.file, token.line, token.column)


def _unquote(string: str) -> str:
    escapes = {f"\\{letter}": text for letter, text in syntax.ESCAPES.items()} | {"\\'": "'"}
    if string[0] == "'":
        escapes["''"] = "'"
    return re.sub(r"\\.|''", lambda match: escapes.get(match[0], match[0]), string[1:-1])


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

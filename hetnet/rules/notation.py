"""Mathematical notation as text or LaTeX, with only the brackets that it needs."""

import re
from dataclasses import dataclass

from hetnet.rules import syntax
from hetnet.rules.syntax import Variable

# Each form as (text, LaTeX).
_FORMS = {
    "SUM": ("Σ{0} {1}", r"\sum{0} {1}"),
    "PROD": ("Π{0} {1}", r"\prod{0} {1}"),
    "FIRST": ("max{0} {1}", r"\max{0} {1}"),
    "BAG": ("⊎{0} {1}", r"\biguplus{0} {1}"),
    "LEAST": ("min{0} {1}", r"\min{0} {1}"),
    "TOP": ("top{0}{1} {2}", r"\operatorname{{top}}^{{{0}}}{1} {2}"),
    "under": ("_{{{0}}}", "_{{{0}}}"),
    "LOG": ("ln({0})", r"\ln\left({0}\right)"),
    "EXP": ("exp({0})", r"\exp\left({0}\right)"),
    "SQRT": ("√({0})", r"\sqrt{{{0}}}"),
    "ABS": ("|{0}|", r"\left|{0}\right|"),
    "FLOOR": ("⌊{0}⌋", r"\lfloor {0} \rfloor"),
    "MIN": ("min({0}, {1})", r"\min\left({0}, {1}\right)"),
    "MAX": ("max({0}, {1})", r"\max\left({0}, {1}\right)"),
    "NEG": ("−{0}", "-{0}"),
    "+": ("{0} + {1}", "{0} + {1}"),
    "-": ("{0} − {1}", "{0} - {1}"),
    "*": ("{0} · {1}", r"{0} \cdot {1}"),
    "/": ("{0} / {1}", r"\frac{{{0}}}{{{1}}}"),
    "^": ("{0}^{1}", "{{{0}}}^{{{1}}}"),
    "⊎": ("{0} ⊎ {1}", r"{0} \uplus {1}"),
    "()": ("({0})", r"\left({0}\right)"),
    "test": ("[{0}]", r"\left[{0}\right]"),
    "exists": ("[∃ {0}]", r"\left[\exists\, {0}\right]"),
    "count": ("#{{{0} : {1}}}", r"\#\{{{0} : {1}\}}"),
    "note": ("{0}    ({1})", r"{0} \quad \text{{({1})}}"),
    "equation": ("{0} = {1}", "{0} &= {1}"),
}
_RELATIONS = {"!=": ("≠", r"\ne"), "<=": ("≤", r"\le"), ">=": ("≥", r"\ge")}
_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
# How tightly a piece binds, from the loosest.
SUM, BIG, FRACTION, PRODUCT, POWER, ATOM = range(6)


@dataclass(frozen=True)
class Piece:
    text: str
    binds: int = ATOM


class Notation:
    def __init__(self, latex: bool) -> None:
        self.latex = latex

    def variable(self, variable: Variable) -> Piece:
        stem = variable.name.rstrip("′")
        primes = variable.name[len(stem) :].replace("′", "'" if self.latex else "′")
        return Piece(self.word("∗" if stem[0] == "_" else stem, "textit") + primes)

    def operation(self, operator: str, operands: list[Piece]) -> Piece:
        if operator == "/":
            return self.fraction(*operands)
        if operator == "*":
            return self.times(operands)
        needs, binds = {
            "+": ((SUM, BIG), SUM),
            "-": ((SUM, BIG), SUM),
            "NEG": ((PRODUCT,), SUM),
            "^": ((ATOM, ATOM), POWER),
        }.get(operator, ((SUM, SUM), ATOM))
        return Piece(self.form(operator, *map(self.tight, operands, needs)), binds)

    def test(self, operator: str, left: Piece, right: Piece) -> Piece:
        sign = _RELATIONS.get(operator, (operator, operator))[self.latex]
        return Piece(self.form("test", f"{left.text} {sign} {right.text}"))

    def mapped(self, operator: str, piece: Piece) -> Piece:
        if operator == "INV":
            return self.fraction(Piece("1"), piece)
        return Piece(self.form(operator, piece.text))

    def big(self, form: str, over: list[Variable], body: Piece, always: bool = False) -> Piece:
        if not over and not always:
            return body
        return Piece(self.form(form, self.under(over), self.tight(body, BIG)), BIG)

    def times(self, factors: list[Piece]) -> Piece:
        if len(factors) < 2:
            return factors[0] if factors else Piece("1")
        sign = self.form("*", "", "")
        return Piece(sign.join(self.tight(factor, PRODUCT) for factor in factors), PRODUCT)

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        if self.latex:
            return Piece(self.form("/", top.text, bottom.text), POWER)
        return Piece(self.form("/", self.tight(top, PRODUCT), self.tight(bottom, POWER)), FRACTION)

    def complement(self, piece: Piece) -> Piece:
        return Piece(self.form("-", "1", self.tight(piece, BIG)), SUM)

    def number(self, value: float) -> Piece:
        return Piece(syntax.number_text(value), SUM if value < 0 else ATOM)

    def under(self, variables: list[Variable]) -> str:
        return self.form("under", self.listing(variables)) if variables else ""

    def listing(self, variables: list[Variable]) -> str:
        return ", ".join(self.variable(variable).text for variable in variables)

    def tight(self, piece: Piece, needs: int) -> str:
        return piece.text if piece.binds >= needs else self.form("()", piece.text)

    def word(self, text: str, font: str) -> str:
        if not self.latex:
            return text
        if text == "∗":
            return r"\ast"
        if font == "textit" and re.fullmatch(r"[A-Z]", text):
            return text
        return f"\\{font}{{{''.join(_LATEX.get(letter, letter) for letter in text)}}}"

    def form(self, name: str, *parts: object) -> str:
        return _FORMS[name][self.latex].format(*parts)

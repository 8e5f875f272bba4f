"""Rules as formulas: a join is a product, SUM is Σ, and `|` is a fraction."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from hetnet.rules import syntax
from hetnet.rules.syntax import (
    Atom,
    Comparison,
    Constant,
    Directive,
    Expression,
    Factor,
    Rule,
    Share,
    Top,
    Variable,
)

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
_SUM, _BIG, _FRACTION, _PRODUCT, _POWER, _ATOM = range(6)
_MOST_FACTS = 10


@dataclass(frozen=True)
class _Piece:
    text: str
    binds: int = _ATOM


def render(rules: Mapping[str, list[Rule]], rounds: Mapping[str, Directive], latex: bool) -> str:
    """
    >>> from hetnet.rules.parse import parse
    >>> print(render({"s": parse("s SUM(C, D) :- a(X, D) | (D) & b(X, C);")}, {}, latex=False))
    s(C, D) = Σ_{X} (a(X, D) / (Σ_{X′} a(X′, D))) · b(X, C)
    """
    writer = _Writer(latex)
    lines = []
    for name, each in rules.items():
        note = f"repeated {rounds[name].arguments[1]} times" if name in rounds else None
        lines += writer.definition(each, note)
    if latex:
        return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"
    return "\n".join(lines)


class _Writer:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self.weights: dict[Variable, _Piece] = {}

    def definition(self, rules: list[Rule], note: str | None) -> list[str]:
        merge = next((r.head.operator for r in rules if r.head.operator in syntax.MERGES), None)
        if not merge and not any(rule.body or rule.head.operator for rule in rules):
            lines = [self.equation(rule.head, self.number(rule.weight)) for rule in rules]
            more = f"and {len(lines) - _MOST_FACTS} more facts"
            if len(lines) > _MOST_FACTS:
                lines[_MOST_FACTS - 1 :] = [self.form("note", lines[_MOST_FACTS - 1], more)]
            return lines
        head = _common_head(rules)
        parts = [self.rule(rule, head, merge, alone=len(rules) == 1) for rule in rules]
        whole = parts[0]
        for part in parts[1:]:
            if merge == "FIRST":
                whole = _Piece(self.form("MAX", whole.text, part.text))
            elif merge in ("PROD", "INDEPENDENT"):
                whole = self.times([whole, part])
            else:
                whole = _Piece(self.form("+" if merge else "⊎", whole.text, part.text), _SUM)
        line = self.equation(head, self.complement(whole) if merge == "INDEPENDENT" else whole)
        return [self.form("note", line, note) if note else line]

    def rule(self, rule: Rule, head: Atom, merge: str | None, alone: bool) -> _Piece:
        # Rules of one head may name its arguments differently, or fix them.
        names: dict[Variable, Variable] = {}
        fixed = []
        for own, common in zip(rule.head.terms, head.terms, strict=True):
            if isinstance(own, Variable) and own not in names and isinstance(common, Variable):
                names[own] = common
            elif own != common:
                fixed.append((common, own))
        inner = [v for atom in rule.atoms if not atom.negated for v in _outside(atom)]
        free = [v for v in dict.fromkeys([*inner, *syntax.assignments(rule)[0]]) if v not in names]
        names |= {v: _primed(v) for v in free if v in head.terms}
        self.weights = {a.weight_as: self.atom(a, names) for a in rule.atoms if a.weight_as}
        factors = [self.test("=", self.term(a, {}), self.term(b, names)) for a, b in fixed]
        for literal in rule.body:
            if isinstance(literal, Comparison):
                sides = (self.term(side, names) for side in (literal.left, literal.right))
                factors.append(self.test(literal.operator, *sides))
            elif isinstance(literal, Factor):
                factors.append(self.term(literal.value, names))
            elif not literal.weight_as:
                factors.append(self.atom(literal, names))
            elif literal.weight_as.anonymous:
                factors.append(_Piece(self.form("exists", self.atom(literal, names).text)))
        self.weights = {}
        if rule.head.operator in syntax.MAPS:
            factors = [self.mapped(rule.head.operator, self.times(factors))]
        body = self.times([self.number(rule.weight)] * (rule.weight != 1) + factors)
        over = [names.get(variable, variable) for variable in free]
        if merge == "INDEPENDENT":
            return self.big("PROD", over, self.complement(body), always=alone)
        return self.big(merge or "BAG", over, body, always=alone and bool(merge))

    def atom(self, atom: Atom, names: Mapping[Variable, Variable]) -> _Piece:
        def named(variables: Sequence[Variable]) -> list[Variable]:
            return [names.get(variable, variable) for variable in variables]

        hidden = [v for v in syntax.distinct_variables(atom.terms) if v.anonymous]
        if atom.negated:
            inner = replace(atom, negated=False)
            total = self.big("SUM", _hidden(inner), self.atom(inner, names))
            return self.complement(_Piece(self.form("MIN", "1", total.text)))
        if not atom.modifiers:
            arguments = ", ".join(self.term(term, names).text for term in atom.terms)
            piece = _Piece(f"{self.word(atom.predicate, 'textrm')}({arguments})")
            if atom.operator == "INDEPENDENT":
                return self.complement(self.big("PROD", hidden, self.complement(piece), True))
            if atom.operator in syntax.MERGES:
                return self.big(atom.operator, hidden, piece, always=True)
            return self.mapped(atom.operator, piece) if atom.operator else piece
        inner, last = replace(atom, modifiers=atom.modifiers[:-1]), atom.modifiers[-1]
        piece = self.atom(inner, names)
        rest = [variable for variable in _outside(inner) if variable not in last.key]
        if isinstance(last, Top):
            text = self.form("TOP", last.count, self.under(named(rest)), self.tight(piece, _BIG))
            return _Piece(text, _BIG)
        everything = _outside(inner) if last.keeps_only_key else rest
        primed = {**names, **{v: _primed(names.get(v, v)) for v in everything}}
        other, over = self.atom(inner, primed), [primed[variable] for variable in rest]
        if last.kind == "TF":
            return self.fraction(piece, self.big("SUM", over, other, always=True))
        if last.kind == "EUCLIDEAN":
            square = _Piece(self.form("^", self.tight(other, _ATOM), "2"), _POWER)
            return self.fraction(
                piece, _Piece(self.form("SQRT", self.big("SUM", over, square).text))
            )
        return self.frequency(last, named(rest), piece, over, other, primed)

    def frequency(
        self,
        share: Share,
        rest: list[Variable],
        piece: _Piece,
        over: list[Variable],
        other: _Piece,
        primed: Mapping[Variable, Variable],
    ) -> _Piece:
        def count(variables: list[Variable], condition: _Piece) -> _Piece:
            return _Piece(self.form("count", self.listing(variables), condition.text))

        every = count(over, other)
        own = self.fraction(count(rest, piece), every)
        if share.kind == "DF":
            return own
        key = [primed[variable] for variable in share.key]
        least = self.fraction(self.big("LEAST", key, every), every)
        return self.fraction(self.mapped("LOG", own), self.mapped("LOG", least))

    def term(self, term: Expression, names: Mapping[Variable, Variable]) -> _Piece:
        if isinstance(term, Constant):
            return _Piece(term.text if term.numeric else self.word(str(term), "texttt"))
        if isinstance(term, Variable):
            if term in self.weights:
                return self.weights[term]
            name = names.get(term, term).name
            stem = name.rstrip("′")
            primes = name[len(stem) :].replace("′", "'" if self.latex else "′")
            return _Piece(self.word("∗" if stem[0] == "_" else stem, "textit") + primes)
        operands = [self.term(operand, names) for operand in term.operands]
        if term.operator == "/":
            return self.fraction(*operands)
        if term.operator == "*":
            return self.times(operands)
        needs, binds = {
            "+": ((_SUM, _BIG), _SUM),
            "-": ((_SUM, _BIG), _SUM),
            "NEG": ((_PRODUCT,), _SUM),
            "^": ((_ATOM, _ATOM), _POWER),
        }.get(term.operator, ((_SUM, _SUM), _ATOM))
        return _Piece(self.form(term.operator, *map(self.tight, operands, needs)), binds)

    def equation(self, head: Atom, value: _Piece) -> str:
        return self.form("equation", self.atom(replace(head, operator=None), {}).text, value.text)

    def test(self, operator: str, left: _Piece, right: _Piece) -> _Piece:
        sign = _RELATIONS.get(operator, (operator, operator))[self.latex]
        return _Piece(self.form("test", f"{left.text} {sign} {right.text}"))

    def mapped(self, operator: str, piece: _Piece) -> _Piece:
        if operator == "INV":
            return self.fraction(_Piece("1"), piece)
        return _Piece(self.form(operator, piece.text))

    def big(self, form: str, over: list[Variable], body: _Piece, always: bool = False) -> _Piece:
        if not over and not always:
            return body
        return _Piece(self.form(form, self.under(over), self.tight(body, _BIG)), _BIG)

    def times(self, factors: list[_Piece]) -> _Piece:
        if len(factors) < 2:
            return factors[0] if factors else _Piece("1")
        sign = self.form("*", "", "")
        return _Piece(sign.join(self.tight(factor, _PRODUCT) for factor in factors), _PRODUCT)

    def fraction(self, top: _Piece, bottom: _Piece) -> _Piece:
        if self.latex:
            return _Piece(self.form("/", top.text, bottom.text), _POWER)
        return _Piece(
            self.form("/", self.tight(top, _PRODUCT), self.tight(bottom, _POWER)), _FRACTION
        )

    def complement(self, piece: _Piece) -> _Piece:
        return _Piece(self.form("-", "1", self.tight(piece, _BIG)), _SUM)

    def number(self, value: float) -> _Piece:
        return _Piece(syntax.number_text(value), _SUM if value < 0 else _ATOM)

    def under(self, variables: list[Variable]) -> str:
        return self.form("under", self.listing(variables)) if variables else ""

    def listing(self, variables: list[Variable]) -> str:
        return ", ".join(self.term(variable, {}).text for variable in variables)

    def tight(self, piece: _Piece, needs: int) -> str:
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


def _common_head(rules: list[Rule]) -> Atom:
    if all(rule.head.terms == rules[0].head.terms for rule in rules):
        return rules[0].head
    terms: list[Variable] = []
    for index, column in enumerate(zip(*(rule.head.terms for rule in rules), strict=True)):
        fresh = (term for term in column if isinstance(term, Variable) and term not in terms)
        terms.append(next(fresh, Variable(f"Arg{index + 1}")))
    return Atom(rules[0].head.predicate, tuple(terms))


def _outside(atom: Atom) -> list[Variable]:
    """The variables that an atom leaves for its rule to range over."""
    return [*atom.visible, *_hidden(atom)]


def _hidden(atom: Atom) -> list[Variable]:
    keyed = any(isinstance(each, Share) and each.keeps_only_key for each in atom.modifiers)
    if keyed or atom.operator in syntax.MERGES:
        return []
    return [variable for variable in syntax.distinct_variables(atom.terms) if variable.anonymous]


def _primed(variable: Variable) -> Variable:
    return Variable(f"{variable.name}′")

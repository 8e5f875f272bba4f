"""Rules as formulas: a join is a product, SUM is Σ, and `|` is a fraction."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from hetnet.core.latex import escaped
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
# How tightly a piece binds, from the loosest.
SUM, BIG, FRACTION, PRODUCT, POWER, ATOM = range(6)
_MOST_FACTS = 10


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
        return f"\\{font}{{{escaped(text)}}}"

    def form(self, name: str, *parts: object) -> str:
        return _FORMS[name][self.latex].format(*parts)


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


class _Writer(Notation):
    def __init__(self, latex: bool) -> None:
        super().__init__(latex)
        self.weights: dict[Variable, Piece] = {}

    def definition(self, rules: list[Rule], note: str | None) -> list[str]:
        merge = syntax.merge_of(rules)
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
                whole = Piece(self.form("MAX", whole.text, part.text))
            elif merge in ("PROD", "INDEPENDENT"):
                whole = self.times([whole, part])
            else:
                whole = Piece(self.form("+" if merge else "⊎", whole.text, part.text), SUM)
        line = self.equation(head, self.complement(whole) if merge == "INDEPENDENT" else whole)
        return [self.form("note", line, note) if note else line]

    def rule(self, rule: Rule, head: Atom, merge: str | None, alone: bool) -> Piece:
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
                factors.append(Piece(self.form("exists", self.atom(literal, names).text)))
        self.weights = {}
        if rule.head.operator in syntax.MAPS:
            factors = [self.mapped(rule.head.operator, self.times(factors))]
        body = self.times([self.number(rule.weight)] * (rule.weight != 1) + factors)
        over = [names.get(variable, variable) for variable in free]
        if merge == "INDEPENDENT":
            return self.big("PROD", over, self.complement(body), always=alone)
        return self.big(merge or "BAG", over, body, always=alone and bool(merge))

    def atom(self, atom: Atom, names: Mapping[Variable, Variable]) -> Piece:
        hidden = [v for v in syntax.distinct_variables(atom.terms) if v.anonymous]
        if atom.negated:
            inner = replace(atom, negated=False)
            total = self.big("SUM", _hidden(inner), self.atom(inner, names))
            return self.complement(Piece(self.form("MIN", "1", total.text)))
        if atom.modifiers:
            return self.modified(atom, names)
        arguments = ", ".join(self.term(term, names).text for term in atom.terms)
        piece = Piece(f"{self.word(atom.predicate, 'textrm')}({arguments})")
        if atom.operator == "INDEPENDENT":
            return self.complement(self.big("PROD", hidden, self.complement(piece), True))
        if atom.operator in syntax.MERGES:
            return self.big(atom.operator, hidden, piece, always=True)
        return self.mapped(atom.operator, piece) if atom.operator else piece

    def modified(self, atom: Atom, names: Mapping[Variable, Variable]) -> Piece:
        inner, last = replace(atom, modifiers=atom.modifiers[:-1]), atom.modifiers[-1]
        piece = self.atom(inner, names)
        rest = [variable for variable in _outside(inner) if variable not in last.key]
        named = [names.get(variable, variable) for variable in rest]
        if isinstance(last, Top):
            text = self.form("TOP", last.count, self.under(named), self.tight(piece, BIG))
            return Piece(text, BIG)
        everything = _outside(inner) if last.keeps_only_key else rest
        primed = {**names, **{v: _primed(names.get(v, v)) for v in everything}}
        other, over = self.atom(inner, primed), [primed[variable] for variable in rest]
        if last.kind == "TF":
            return self.fraction(piece, self.big("SUM", over, other, always=True))
        if last.kind == "EUCLIDEAN":
            square = self.operation("^", [other, Piece("2")])
            return self.fraction(piece, self.mapped("SQRT", self.big("SUM", over, square)))
        every = Piece(self.form("count", self.listing(over), other.text))
        own = self.fraction(Piece(self.form("count", self.listing(named), piece.text)), every)
        if last.kind == "DF":
            return own
        key = [primed[variable] for variable in last.key]
        least = self.fraction(self.big("LEAST", key, every), every)
        return self.fraction(self.mapped("LOG", own), self.mapped("LOG", least))

    def term(self, term: Expression, names: Mapping[Variable, Variable]) -> Piece:
        if isinstance(term, Constant):
            return Piece(term.text if term.numeric else self.word(str(term), "texttt"))
        if isinstance(term, Variable):
            if term in self.weights:
                return self.weights[term]
            return self.variable(names.get(term, term))
        operands = [self.term(operand, names) for operand in term.operands]
        return self.operation(term.operator, operands)

    def equation(self, head: Atom, value: Piece) -> str:
        return self.form("equation", self.atom(replace(head, operator=None), {}).text, value.text)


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

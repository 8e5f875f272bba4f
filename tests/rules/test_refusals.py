"""Mistakes are refused before anything runs, with their place and a cure."""

import pytest

from hetnet.core.errors import InputError
from hetnet.rules import Program

FACTS = "a(x, y); b(x);\n"


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("p(X) :- b(X), b(X);", 13, "with '&'"),
        ("p(X) :- b(X).", 13, "with ';'"),
        ("p(X) :- b(X)", 12, "ends too soon"),
        ("p(X) :- not b(X);", 13, "!b(...)"),
        ("p sum(X) :- b(X);", 3, "capitals: SUM"),
        ("P(X) :- b(X);", 1, "lower-case"),
        ('p("x);', 3, "Close the string"),
        ("p(“x”);", 3, "straight quotes"),
        ("p(a-b);", 4, "in quotes"),
        ("p(X) := b(X);", 6, "Write ':-'"),
        ("p(X) | TF() :- b(X);", 6, "Put it on an atom of the body"),
        ("0.5::p(x).", 4, "0.7 field(title)"),
        ("2 0.5 p(x);", 3, "line numbers"),
        ("2 K_poly(X) :- b(X);", 3, "k_poly"),
        ("p(T) :- term_orig(T, _);", 9, "super.term"),
        ("% note", 1, "starts with '#'"),
        ("p SUMM(X) :- b(X);", 3, "Did you mean SUM?"),
        ("p(X) :- a(X, Y) | EUCLID(X);", 19, "Did you mean EUCLIDEAN?"),
        ("p(X) :- b(X):0;", 14, "cannot keep 0"),
        ("_improt(knn);", 1, "Did you mean _import"),
        ("_import(knm);", 1, "Did you mean knn?"),
        ('_import("absent.pd");', 1, "cannot import absent.pd"),
        ("p(X) :- bb(X);", 9, "Did you mean b?"),
        ("p(X) :- idf(X);", 9, "_import(weighting)"),
        ("p(X) :- a(X);", 9, "takes 2 arguments, not 1"),
        ("p(X, Z) :- b(X);", 6, "Z is unbound"),
        ("p(Matt);", 3, "in quotes"),
        ("p(X) :- b(X) & !a(X, Y);", 22, "write _ for any value"),
        ("p(X) :- b(X) & Y > 1;", 16, "Y is unbound"),
        ("p(Y) :- a(X, Y) | DF(X);", 3, "leave only their key"),
        ("p(X) :- a(X, Y) & b(X) | (Y);", 27, "atom just before it"),
        ("p(X) :- b(X) @ X;", 16, "new variable"),
        ("p(X) :- b(X) & [w + 1];", 17, "not a number"),
        ("p SUM(X) :- b(X); p(X) :- b(X);", 19, "disagree"),
        ("p FIRST(X) :- b(X) & !p(X);", 23, "negated inside its own cycle"),
        ("p SUM(X) :- b(X); p SUM(Y) :- p(X) & a(X, Y);", 1, "_rounds(p, 10)"),
        ("p FIRST(x); p FIRST(X) :- p(X) | ();", 27, "aggregates inside a cycle"),
        ("p FIRST(X) :- p(X);", 15, "nothing to start from"),
        ("p(x); _rounds(p, 3);", 7, "not recursive"),
        ("p(x); p(X) :- p(X); _rounds(p, many);", 21, "cannot run many rounds"),
        ("p(x); _sort(q);", 7, "unknown predicate q"),
        ("p(X) :- b(X); p(N) :- b(_) @ N;", 15, "text in one rule and computed numbers"),
    ],
)
def test_refused(text, column, words):
    with pytest.raises(InputError) as caught:
        Program(FACTS + text, "bad.pd").check()
    error = caught.value
    assert words in str(error)
    assert (error.file, error.line, error.column) == ("bad.pd", 2, column)


def test_a_library_file_says_what_the_importer_must_define():
    with pytest.raises(InputError, match=r"must define classified\(Doc, Class\)"):
        Program("_import(evaluation); truth(d, c);").check("f1")

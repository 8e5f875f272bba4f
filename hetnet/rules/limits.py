"""The largest programs that the compiler takes. Each limit lies far above what people write."""

# Operations inside operations, with each variable that `=` gives replaced by its formula.
FORMULA_DEPTH = 50
# The terms of a formula's SQL, which repeats divisors and the operands of ^, LOG and FLOOR.
FORMULA_SIZE = 2_000
BODY_PARTS = 100
# `|` and `:` on one atom.
MODIFIERS = 6
IMPORT_DEPTH = 50
ROUNDS = 1_000_000
WHY_DEPTH = 30

TOO_DEEP = (
    f"this formula is more than {FORMULA_DEPTH} operations deep",
    "Compute a part of it in another rule; the rules of a head with SUM add up.",
)

"""Notices about programs that are legal, and probably not what was meant."""

from collections.abc import Mapping

import numpy as np

from hetnet.core.dependencies import reachable
from hetnet.core.errors import listed, suggestion
from hetnet.core.notices import notice
from hetnet.rules.link import LIBRARY
from hetnet.rules.plan import Plan
from hetnet.rules.relation_files import Layout
from hetnet.rules.relations import Tuples
from hetnet.rules.rewrite import sources
from hetnet.rules.syntax import Constant, Top


def notice_unknown_constants(plan: Plan, loaded: Mapping[str, Tuples | Layout]) -> None:
    """A misspelt constant makes no error, only a rule that never fires."""
    for goal in plan.goals:
        tuples = loaded.get(plan.tables[goal.source])
        if not isinstance(tuples, Tuples):
            continue
        for term, column in zip(goal.terms, tuples.columns, strict=True):
            if not isinstance(term, Constant) or (term.place.file or "").startswith(LIBRARY):
                continue
            if term.text not in column.values:
                held = [column.values[code] for code in np.unique(column.codes)[:50_000].tolist()]
                cure = suggestion(term.text, held) or f"It has {listed(held, 3) or 'no tuples'}."
                notice(f"{term.place}: {term} never occurs in {goal.source}. {cure}".strip())


def notice_ungrouped_tops(plan: Plan) -> None:
    """Programs written for one test entity at a time have `:45` where they need `:45 (Doc)`."""
    for goal in plan.goals:
        atom = goal.written
        if not atom or len(atom.visible) < 2:
            continue
        for top in (each for each in atom.modifiers if isinstance(each, Top) and each.key_omitted):
            below = reachable([goal.source], lambda name: sources(plan.steps[name]))
            if not {"test_term", "test_doc"}.isdisjoint(below):
                notice(
                    f"{atom.place}: {top} keeps {top.count} tuples for all entities together. "
                    f"For each entity, name its variable, as in {top} ({atom.visible[-1]}); "
                    f"or write {top} () if this is meant."
                )

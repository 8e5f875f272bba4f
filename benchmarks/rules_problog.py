"""hetnet's rules beside ProbLog, on a program that means the same to both.

A paper has a topic if any paper that it may cite may be about it. No two proofs of one answer share
a fact, so INDEPENDENT gives ProbLog's exact probability. The data are synthetic, and both systems
read them as facts in the program's text.

pip install problog pysdd
python benchmarks/rules_problog.py [PAPERS...]
"""

import random
import sys
import time
from collections.abc import Callable

from problog import get_evaluatable
from problog.program import PrologString

from hetnet.rules import Program

Facts = list[tuple[float, str]]
Answers = dict[tuple[str, ...], float]


def make_facts(papers: int) -> Facts:
    rng, atoms = random.Random(0), []
    for paper in range(papers):
        atoms += [f"cites(p{paper}, p{other})" for other in rng.sample(range(papers), 5)]
        atoms += [f"about(p{paper}, c{topic})" for topic in rng.sample(range(5), 2)]
    return [(rng.randint(5, 95) / 100, atom) for atom in atoms]


def by_hetnet(facts: Facts) -> Answers:
    lines = [f"{weight} {atom};" for weight, atom in facts]
    lines.append("topic INDEPENDENT(P, C) :- cites(P, Q) & about(Q, C);")
    return Program("\n".join(lines)).run("topic").to_dict()


def by_problog(facts: Facts) -> Answers:
    lines = [f"{weight}::{atom}." for weight, atom in facts]
    lines += ["topic(P, C) :- cites(P, Q), about(Q, C).", "query(topic(_, _))."]
    answers = get_evaluatable("sdd").create_from(PrologString("\n".join(lines))).evaluate()
    return {tuple(map(str, term.args)): weight for term, weight in answers.items()}


def timed(solve: Callable[[Facts], Answers], facts: Facts) -> tuple[Answers, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    answers = solve(facts)
    return answers, time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    by_hetnet(make_facts(5))
    for papers in map(int, sys.argv[1:] or (30, 300)):
        facts = make_facts(papers)
        ours, our_wall, our_cpu = timed(by_hetnet, facts)
        theirs, wall, cpu = timed(by_problog, facts)
        assert ours.keys() == theirs.keys()
        print(
            f"{len(facts):,} facts, {len(ours):,} answers: "
            f"hetnet {our_wall:.2f} s ({our_cpu:.2f} s CPU), "
            f"ProbLog {wall:.2f} s ({cpu:.2f} s CPU), ratio {wall / our_wall:.1f}; "
            f"largest difference {max(abs(ours[key] - theirs[key]) for key in ours):.1e}",
            flush=True,
        )


if __name__ == "__main__":
    main()

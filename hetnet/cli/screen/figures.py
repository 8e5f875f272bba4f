"""A screening's figures, in words and as JSON."""

from dataclasses import asdict
from typing import Any

from hetnet.cli.terminal import plain, print_table
from hetnet.review import Screening
from hetnet.review.screening import Simulation, Status


def status_in_words(status: Status) -> str:
    test = status.test
    open_ = {"in conflict": status.conflicts, "maybe": status.maybe}
    counts = f"{status.screened:,} of {status.records:,} screened, {status.included:,} included"
    counts += "".join(f", {count:,} {kind}" for kind, count in open_.items() if count)
    if not test.passes:
        return (
            f"{counts}. {test.exclusions_needed():,} more exclusions in a row would allow a stop."
        )
    reached = (
        f"{100 * test.recall:g}% recall is reached, with {100 * test.confidence:g}% confidence"
    )
    reached = reached if status.remaining else "every record is read"
    return (
        f"{counts}. {'You may stop' if status.may_stop else 'Decide those, and stop'}: {reached}."
    )


def simulation_in_words(found: Simulation) -> str:
    return (
        f"{found.relevant:,} of {found.records:,} records are relevant.\n"
        f"95% of them were found after {found.read_for_95:,} records (WSS@95 {found.wss_95:.1%}), "
        f"and all after {found.read_for_all:,}.\n"
        f"The stopping test passed after {found.stopped_at:,}, which saves "
        f"{found.saved_at_stop:.1%} of the reading at a recall of {found.recall_at_stop:.1%}."
    )


def as_json(screening: Screening) -> dict[str, Any]:
    def counts(status: Status) -> dict[str, Any]:
        found = {key: value for key, value in vars(status).items() if key != "test"}
        return found | {"p_value": status.test.p_value}

    return counts(screening.status()) | {
        "reviewers": {name: counts(screening.status(name)) for name in screening.reviewers()},
        "agreement": [asdict(pair) for pair in screening.agreement()],
        "prisma": asdict(screening.flow()),
    }


def print_figures(screening: Screening) -> None:
    print(status_in_words(screening.status()))
    if len(readers := screening.reviewers()) > 1:
        for name, count in readers.items():
            own = (
                f"{count:,} read."
                if screening.together
                else status_in_words(screening.status(name))
            )
            print(f"  {plain(name)}: {own}")
    for pair in screening.agreement():
        kappa = "" if pair.kappa is None else f" (kappa {pair.kappa:z.2f})"
        names = plain(" and ".join(pair.reviewers))
        print(f"{names} agree on {pair.agreed:,} of the {pair.records:,} that both read{kappa}.")
    flow = screening.flow()
    rows = [
        ("identified", flow.identified),
        *((f"  {name}", count) for name, count in flow.sources.items()),
        ("duplicates removed", flow.duplicates),
        ("not read", flow.unread),
        ("screened", flow.screened),
        ("excluded", flow.excluded),
        *((f"  {reason}", count) for reason, count in flow.reasons.items()),
        *[("unresolved", flow.unresolved)] * bool(flow.unresolved),
        ("sought for retrieval", flow.sought),
    ]
    print()
    print_table(("PRISMA 2020", "records"), rows)

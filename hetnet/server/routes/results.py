"""The results so far: records to search and filter, and their counts."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from hetnet.graph.classes import NO_CLASS
from hetnet.review.choices import class_ids
from hetnet.server import schemas
from hetnet.server.browsing import schemas as browsing
from hetnet.server.browsing.labelling import ABSENT
from hetnet.server.service import Served, Service, warmed

router = APIRouter(prefix="/api", tags=["Results"])


@warmed
def _prepare(service: Service) -> None:
    records = service.records()
    X = records.catalogue.X
    for iri in X[:1].iris:
        records.whole(X.row_of(iri), "")
    # Looking up any id indexes them all.
    X.graph.naming.candidates("")


@router.get("/records")
def find_records(service: Served, asked: Annotated[browsing.Page, Query()]) -> browsing.Rows:
    """The records that pass a filter. In a screening, the classes are its verdicts."""
    records = service.records()
    rows = records.find(asked, labels := records.labelling(asked.reviewer))
    return browsing.Rows(
        total=len(rows),
        of=int(np.count_nonzero(labels.origins != ABSENT)),
        rows=records.listed(rows[asked.offset : asked.offset + asked.limit], labels),
    )


@router.get("/record")
def read_record(
    service: Served, entity: schemas.Identifier, reviewer: Annotated[browsing.Viewer, Query()] = ""
) -> browsing.WholeRecord:
    """One record with all its text, and what people have said of it."""
    records = service.records()
    return records.whole(records.catalogue.X.row_of(entity), reviewer)


@router.get("/counts")
def count_records(service: Served, asked: Annotated[browsing.Top, Query()]) -> browsing.Counts:
    """The records that pass a filter, by class and year."""
    records = service.records()
    labels = records.labelling(asked.reviewer)
    found = records.counts(
        records.find(asked.model_copy(update={"order": "input"}), labels), labels
    )
    sizes = found.counts.sum(axis=1)
    filled = np.flatnonzero(sizes).tolist()
    shown = filled[: asked.limit]
    # Those without a class come last, and are never left out.
    shown += [row for row in filled[asked.limit :][-1:] if found.classes[row].id == NO_CLASS]
    series = [
        browsing.Series(
            id=found.classes[row].id,
            name=found.classes[row].name,
            total=sizes[row],
            unchecked=found.unchecked[row],
            counts=found.counts[row].tolist(),
        )
        for row in shown
    ]
    return browsing.Counts(years=found.years, classes=series, more=len(filled) - len(shown))


@router.get("/facets")
def facets(service: Served, reviewer: Annotated[browsing.Viewer, Query()] = "") -> browsing.Facets:
    """The classes that records have, by name and with "(none)" first, and the range of years."""
    records = service.records()
    labels = records.labelling(reviewer)
    present = labels.origins != ABSENT
    sizes = np.bincount(labels.columns, minlength=len(labels.classes)).tolist()
    used = [(label, size) for label, size in zip(labels.classes, sizes, strict=True) if size]
    used.sort(key=lambda pair: pair[0].name.casefold())
    used.insert(0, (records.no_class, int(np.count_nonzero(labels.members(NO_CLASS) & present))))
    years = records.catalogue.years[present & (records.catalogue.years > 0)]
    return browsing.Facets(
        classes=[browsing.Choice(id=c.id, name=c.name, records=size) for c, size in used],
        first_year=years.min() if len(years) else None,
        last_year=years.max() if len(years) else None,
    )


@router.get("/classes")
def classes(service: Served) -> list[schemas.ClassCounts]:
    """Every class, those that are assigned most often first."""
    known, labels = service.review.model.labels_, service.records().labelling()
    sizes = np.bincount(labels.columns, minlength=len(labels.classes)).tolist()
    assigned = {label.id: size for label, size in zip(labels.classes, sizes, strict=True)}
    training = dict(zip(map(str, known.classes), known.sizes.tolist(), strict=True))
    counted = [
        schemas.ClassCounts(
            id=c.id, name=c.name, training=training.get(c.id, 0), assigned=assigned.get(c.id, 0)
        )
        for c in service.review.classes
    ]
    return sorted(counted, key=lambda c: (-c.assigned, -c.training, c.name))


@router.get("/members")
def members(
    service: Served,
    label: schemas.Identifier,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> schemas.Members:
    """The entities that have a class in the results, by falling score."""
    (wanted,), records = class_ids(service.review.classes, [label]), service.records()
    labels = records.labelling()
    cells = labels.cells_of(wanted)
    shown = cells[np.lexsort((labels.rows[cells], -labels.scores[cells]))][offset : offset + limit]
    rows = zip(records.listed(labels.rows[shown], labels), labels.scores[shown], strict=True)
    return schemas.Members(
        total=len(cells),
        rows=[schemas.Member.model_validate(vars(row) | {"score": score}) for row, score in rows],
    )

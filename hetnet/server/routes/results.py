"""The results so far: by class, and as files."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import numpy as np
from fastapi import APIRouter, Query, Response

from hetnet.models import save_model
from hetnet.review.choices import class_ids
from hetnet.server import schemas
from hetnet.server.service import Served

router = APIRouter(prefix="/api", tags=["Results"])

_MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "jsonl": "application/jsonl",
    "ttl": "text/turtle",
    "hetnet": "application/zip",
}


@router.get("/classes")
def classes(service: Served) -> list[schemas.ClassCounts]:
    """Every class, those that are assigned most often first."""
    results, labels = service.results(), service.review.model.labels_
    assigned = Counter(results.classes[column].id for column in results.assigned.nonzero()[1])
    training = dict(zip(map(str, labels.classes), labels.sizes.tolist(), strict=True))
    counted = [
        schemas.ClassCounts(
            id=c.id, name=c.name, training=training.get(c.id, 0), assigned=assigned[c.id]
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
    results, (wanted,) = service.results(), class_ids(service.review.classes, [label])
    column = np.array([known.id == wanted for known in results.classes], float)
    rows, scores = np.flatnonzero(results.assigned @ column), results.scores @ column
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    return schemas.Members(
        total=len(rows),
        rows=[
            schemas.Member(
                entity=found.entity,
                iri=results.X[row].iris[0],
                name=found.name,
                score=scores[row],
                origin=found.origin,
                reviewer=found.decision.reviewer if found.decision else None,
            )
            for row in rows[offset : offset + limit].tolist()
            for found in [results[row]]
        ],
    )


@router.get(
    "/download",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}},
)
def download(
    service: Served, format: Literal["csv", "tsv", "jsonl", "ttl", "hetnet"] = "csv"
) -> Response:
    """Every entity's labels, with their origin; `hetnet` gives the model in use."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"results.{format}")
        if format == "hetnet":
            save_model(service.review.model, path)
        else:
            service.results().save(path)
        body = path.read_bytes()
    name = quote(f"{service.settings.project}-reviewed.{format}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(body, media_type=_MEDIA_TYPES[format], headers=headers)

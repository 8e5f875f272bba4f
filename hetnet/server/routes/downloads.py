"""The results as files."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from hetnet.core.errors import unknown_name
from hetnet.core.matrices import chunks
from hetnet.formats.spreadsheets import Layout, write_spreadsheet
from hetnet.server.attachments import ATTACHMENT, Attachment, scratch_folder
from hetnet.server.browsing.schemas import ListDownload, Viewer
from hetnet.server.downloads import downloads
from hetnet.server.service import Served, warmed

router = APIRouter(prefix="/api", tags=["Results"])

_COLUMNS = ["entity", "name", "about", "year", "classes", "origin", "certainty", "reviewer"]
_LAYOUT = Layout("records", {"entity": 18, "name": 70, "about": 50, "classes": 36})


class Offer(BaseModel):
    format: str
    kind: str
    title: str
    suffix: str


class Offers(BaseModel):
    formats: list[Offer]
    blind: bool


# The first call imports every format.
@warmed
@router.get("/downloads")
def list_downloads(service: Served) -> Offers:
    """What `download` can give. While a screening is `blind`, that is one reviewer's votes."""
    found = [Offer.model_validate(one, from_attributes=True) for one in downloads(service, "")]
    return Offers(formats=found, blind=service.is_screening and service.screening.blind)


@router.get("/download", **ATTACHMENT)
def download(
    service: Served,
    format: Annotated[str, Query(max_length=40, description="`input`: as it came in.")] = "csv",
    reviewer: Annotated[Viewer, Query()] = "",
) -> Attachment:
    """Every entity's labels, with their origin; `hetnet` gives the model in use."""
    offered = downloads(service, reviewer)
    chosen = next((d for d in offered if format in (d.format, d.format.partition(".")[0])), None)
    if chosen is None:
        raise unknown_name("format", format, [one.format for one in offered])
    with scratch_folder() as folder:
        chosen.write(path := folder / f"results{chosen.suffix}")
        return Attachment(path, f"{service.settings.project}-reviewed")


@router.get("/records/download", **ATTACHMENT)
def download_records(service: Served, asked: Annotated[ListDownload, Query()]) -> Attachment:
    """The records that pass a filter, as a spreadsheet with a row for each."""
    records = service.records()
    found = records.find(asked, labels := records.labelling(asked.reviewer))
    rows = (
        [
            *(row.entity, row.name, row.byline, row.year),
            "; ".join(label.name for label in row.labels),
            *(row.origin, row.certainty and round(row.certainty, 4), row.reviewer),
        ]
        for part in chunks(len(found), 5000)
        for row in records.listed(found[part], labels)
    )
    with scratch_folder() as folder:
        with (path := folder / f"records.{asked.format}").open("wb") as stream:
            write_spreadsheet(_COLUMNS, rows, stream, path.suffix, _LAYOUT)
        return Attachment(path, f"{service.settings.project}-records")

"""Labels added to OpenAlex's works, as keywords."""

from functools import partial
from typing import BinaryIO

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.openalex import works_in
from hetnet_adapters.bibliographic.write_back.json_keywords import in_array
from hetnet_adapters.bibliographic.write_back.json_records import JsonRecords
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords

_relabelled = partial(in_array, key="keywords", value='{{"display_name": "{}"}}'.format)


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    works = JsonRecords(works_in, _relabelled, may_be_lines=True)
    works.write(LabelledRecords.only(job, "openalex"), stream)

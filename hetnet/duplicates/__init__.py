"""One record of each work from several exports, with a report and a person's verdicts on it."""

from hetnet.duplicates.works import Duplicates, dedupe

__all__ = ["Duplicates", "dedupe"]

"""The corpora and vocabularies of subject indexing, in the formats that Annif uses."""

from hetnet_adapters.corpora import documents, vocabularies

FORMATS = (*documents.FORMATS, *vocabularies.FORMATS)

"""MARC 21 bibliographic records, binary or as MARCXML."""

from hetnet_adapters.bibliographic.marc import binary, marcxml

FORMATS = (binary.FORMAT, marcxml.FORMAT)

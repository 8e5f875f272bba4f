"""Folders of text files, and the layouts of well-known benchmarks."""

from hetnet_adapters.datasets import dblp, hgb, linqs, reuters, texts
from hetnet_adapters.datasets.benchmarks import BENCHMARKS, load_benchmark

__all__ = ["BENCHMARKS", "FORMATS", "load_benchmark"]

FORMATS = (dblp.FORMAT, hgb.FORMAT, linqs.FORMAT, reuters.FORMAT, texts.NEWSGROUPS, texts.FOLDER)

"""Merge two overlapping exports, and settle the pair that is in doubt."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import hetnet

# Invented records: one paper that both exports have, and an abstract with its full paper.
BIBTEX = """
@article{moss, title = {Cold water swimming and sleep}, author = {Moss, Ida}, year = 2021}
@article{reed, title = {Naps and memory in shift workers}, author = {Reed, Bo}, pages = {88--97}}
"""
TABLE = """id,title,authors,year,pages,doi
1,COLD WATER SWIMMING AND SLEEP,Moss I.,2021,201-215,10.1000/swim
2,Naps and memory in shift workers,Reed B.,2020,S14,
"""

with TemporaryDirectory() as name:
    folder = Path(name)
    files = folder / "library.bib", folder / "search.csv"
    for file, text in zip(files, (BIBTEX, TABLE), strict=True):
        file.write_text(text, encoding="utf-8")

    found = hetnet.dedupe(*files)
    print(f"{len(found.records)} records, {len(found.works)} works")
    for pair in found.doubtful:
        print(f"In doubt: {pair.first.title} ({pair.reason})")

    # A person would write these into the file from found.save_report, in a spreadsheet.
    with (verdicts := folder / "pairs.csv").open("w", newline="", encoding="utf-8") as stream:
        rows = [(pair.first.key, pair.second.key, "same") for pair in found.doubtful]
        csv.writer(stream).writerows([("key_1", "key_2", "verdict"), *rows])

    hetnet.dedupe(*files, verdicts=verdicts).save(folder / "unique.bib")
    print((folder / "unique.bib").read_text(encoding="utf-8"))

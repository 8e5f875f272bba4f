"""Time and memory to load synthetic exports of 25,000 and 100,000 records, in each format.

python benchmarks/bibliographic_scale.py [FORMAT...] [--records N] [--against CHECKOUT]
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pymarc

LOAD = """import resource, sys, time, hetnet
from hetnet.formats import formats
formats()
start = time.process_time()
graph = hetnet.load(sys.argv[1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
print(graph.report.records, time.process_time() - start, peak)"""


class Work(NamedTuple):
    number: int
    title: str
    abstract: str
    authors: list[str]
    venue: str
    year: int
    keywords: list[str]
    references: list[int]


def works(count: int) -> Iterator[Work]:
    """150 words of abstract, 4 authors, 5 keywords and 20 references, from pools that grow."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=4)) for _ in range(max(count, 20_000))]
    people = [f"{word.title()}, {rng.choice(words).title()}é" for word in words[:count]]
    venues = [f"Journal of {word.title()}" for word in words[: count // 50]]
    for number in range(1, count + 1):
        yield Work(
            number,
            " ".join(rng.choices(words, k=10)),
            " ".join(rng.choices(words, k=150)),
            rng.choices(people, k=4),
            rng.choice(venues),
            1990 + number % 30,
            rng.choices(words[:5000], k=5),
            [rng.randrange(1, 10 * count) for _ in range(20)],
        )


def bibtex(w: Work) -> str:
    return (
        f"@article{{k{w.number},\n title = {{{w.title}}},\n abstract = {{{w.abstract} 5\\%}},\n"
        f" author = {{{' and '.join(w.authors)}}},\n journal = {{{w.venue}}},\n year = {w.year},\n"
        f" doi = {{10.1000/{w.number}}},\n keywords = {{{', '.join(w.keywords)}}}\n}}\n"
    )


def tagged(pattern: str, *fields: tuple[str, Any]) -> str:
    pairs = ((t, v) for t, value in fields for v in (value if isinstance(value, list) else [value]))
    return "".join(pattern.format(*pair) for pair in pairs) + "\n"


def ris(w: Work) -> str:
    fields = ("TI", w.title), ("AB", w.abstract), ("AU", w.authors), ("KW", w.keywords)
    more = ("T2", w.venue), ("PY", w.year), ("DO", f"10.1000/{w.number}"), ("ER", "")
    return tagged("{}  - {}\n", ("TY", "JOUR"), *fields, *more)


def medline(w: Work) -> str:
    fields = ("TI", w.title), ("AB", w.abstract), ("FAU", w.authors), ("MH", w.keywords)
    more = ("JT", w.venue), ("DP", w.year), ("SO", w.venue)
    return tagged("{:4}- {}\n", ("PMID", w.number), *fields, *more)


def wos(w: Work) -> str:
    cited = [f"Name{n} A, 2001, J NAME, V{n % 90}, P{n}, DOI 10.1000/{n}" for n in w.references]
    fields = ("AF", "\n   ".join(w.authors)), ("TI", w.title), ("AB", w.abstract), ("SO", w.venue)
    more = ("DE", "; ".join(w.keywords)), ("CR", "\n   ".join(cited)), ("PY", w.year)
    return tagged("{} {}\n", ("PT", "J"), *fields, *more, ("DI", f"10.1000/{w.number}"), ("ER", ""))


def pubmed_xml(w: Work) -> str:
    person = "<Author><LastName>{}</LastName><ForeName>{}</ForeName></Author>"
    heading = "<MeshHeading><DescriptorName>{}</DescriptorName></MeshHeading>"
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{w.number}</PMID><Article><Journal><Title>{w.venue}"
        f"</Title></Journal><ArticleTitle>{w.title}</ArticleTitle><Abstract><AbstractText>"
        f"{w.abstract}</AbstractText></Abstract><AuthorList>"
        f"{''.join(person.format(*name.split(', ')) for name in w.authors)}</AuthorList></Article>"
        f"<MeshHeadingList>{''.join(map(heading.format, w.keywords))}</MeshHeadingList>"
        "</MedlineCitation></PubmedArticle>\n"
    )


def dblp(w: Work) -> str:
    people = "".join(f"<author>{name.replace('é', '&eacute;')}</author>" for name in w.authors)
    rest = f"<title>{w.title}</title><year>{w.year}</year><journal>{w.venue}</journal>"
    return f'<article key="j/{w.number}">{people}{rest}</article>\n'


def csl(w: Work) -> str:
    people = [dict(zip(("family", "given"), name.split(", "), strict=True)) for name in w.authors]
    item = {"id": w.number, "title": w.title, "abstract": w.abstract, "author": people}
    item |= {"container-title": w.venue, "keyword": ", ".join(w.keywords)}
    return ",\n" * (w.number > 1) + json.dumps(item)


def openalex(w: Work) -> str:
    item = {
        "id": f"https://openalex.org/W{w.number}",
        "title": w.title,
        "abstract_inverted_index": {word: [i] for i, word in enumerate(w.abstract.split())},
        "authorships": [{"author": {"display_name": name}} for name in w.authors],
        "primary_location": {"source": {"display_name": w.venue}},
        "referenced_works": [f"https://openalex.org/W{n}" for n in w.references],
    }
    return json.dumps(item) + "\n"


class Echo:
    write = str


def scopus(w: Work) -> str:
    cited = (
        f"Name{n} A., Other B., The title of the work {n}, Journal, {n % 90}, pp. {n}-9, (2001)"
        for n in w.references
    )
    lists = ("; ".join(items) for items in (w.authors, w.keywords, cited))
    return csv.writer(Echo).writerow([w.title, w.abstract, w.venue, *lists, f"2-s2.0-{w.number}"])


def marc(w: Work, xml: bool = False) -> str:
    pairs = [("245", w.title), ("520", w.abstract), *(("650", word) for word in w.keywords)]
    pairs += [("700", name) for name in w.authors]
    fields = [pymarc.Field(tag, [" ", " "], [pymarc.Subfield("a", text)]) for tag, text in pairs]
    record = pymarc.Record(fields=[pymarc.Field("001", data=str(w.number)), *fields])
    return (pymarc.record_to_xml(record) if xml else record.as_marc()).decode()


def turtle(w: Work) -> str:
    people = ", ".join(f'"{name}"' for name in w.authors)
    texts = f'd:title "{w.title}" ; d:abstract "{w.abstract}"'
    return f"<urn:x:{w.number}> {texts} ; d:creator {people} .\n"


def corpus(w: Work) -> str:
    return f"{w.abstract}\t{' '.join(f'<urn:x:{word}>' for word in w.keywords)}\n"


# The file's name, what comes before the records, how each is written, and what comes after.
FORMATS = {
    "bibtex": ("a.bib", "", bibtex, ""),
    "ris": ("a.ris", "", ris, ""),
    "medline": ("a.nbib", "", medline, ""),
    "pubmed-xml": ("a.xml", "<PubmedArticleSet>", pubmed_xml, "</PubmedArticleSet>"),
    "wos": ("a.txt", "FN Synthetic\nVR 1.0\n", wos, "EF\n"),
    "scopus": (
        "a.csv",
        "Title,Abstract,Source title,Authors,Author Keywords,References,EID\n",
        scopus,
        "",
    ),
    "csl-json": ("a.json", "[", csl, "]"),
    "openalex": ("a.jsonl", "", openalex, ""),
    "dblp-xml": ("a.xml", "<dblp>", dblp, "</dblp>"),
    "marc": ("a.mrc", "", marc, ""),
    "marcxml": ("a.xml", "<collection>", partial(marc, xml=True), "</collection>"),
    "dublin-core": ("a.ttl", "@prefix d: <http://purl.org/dc/terms/> .\n", turtle, ""),
    "annif-tsv": ("a.tsv", "", corpus, ""),
}


def write(format: str, records: list[Work], folder: str) -> Path:
    name, start, render, end = FORMATS[format]
    with (path := Path(folder, name)).open("w", encoding="utf-8", newline="") as stream:
        stream.write(start)
        stream.writelines(map(render, records))
        stream.write(end)
    return path


def measure(path: Path, count: int, checkout: Path | None = None) -> tuple[float, float]:
    """The CPU seconds and peak GiB of a process that loads a file."""
    packages = (str(checkout / name) for name in ("", "adapters", "ontology")) if checkout else ()
    env = os.environ | ({"PYTHONPATH": os.pathsep.join(packages)} if checkout else {})
    output = subprocess.check_output([sys.executable, "-P", "-c", LOAD, path], text=True, env=env)
    records, seconds, peak = output.split()
    if int(records) != count:
        sys.exit(f"{path.name}: {records} records were read, not {count}")
    return float(seconds), float(peak)


def decoding(path: Path) -> float:
    """The CPU seconds that it takes just to read the bytes as text."""
    start = time.process_time()
    with path.open(encoding="utf-8", newline="") as stream:
        while stream.read(1 << 20):
            pass
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--against", type=Path, help="the sources of another release")
    options = parser.parse_args()
    few, many = list(works(options.records // 4)), list(works(options.records))
    print("| format | MB | bytes, s | CPU s | growth | GiB | other: CPU s | ratio | GiB |")
    for format in options.formats:
        with TemporaryDirectory() as folder:
            quarter, _ = measure(write(format, few, folder), len(few))
            seconds, peak = measure(path := write(format, many, folder), len(many))
            cells = f"| {format} | {path.stat().st_size / 1e6:.0f} | {decoding(path):.2f} "
            cells += f"| {seconds:.1f} | {seconds / quarter:.1f} | {peak:.2f} |"
            if options.against:
                other, peak = measure(path, len(many), options.against)
                cells += f" {other:.1f} | {other / seconds:.1f} | {peak:.2f} |"
        print(cells, flush=True)


if __name__ == "__main__":
    main()

"""In every format, writing twice equals writing once, and the marks come out without a trace."""

import codecs
import csv
import io
import json
import re

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from hetnet.formats import Source

seeded = settings(
    derandomize=True, deadline=None, max_examples=10, suppress_health_check=list(HealthCheck)
)
names = st.text("aZ Łé,;&\"'{}\\%<=(", min_size=1, max_size=6).map("x{}y".format)
labels = st.lists(names, min_size=1, max_size=3)
origins = st.sampled_from(["model", "given", "person"])
newlines = st.sampled_from(["\n", "\r\n", "\r"])
indents = st.sampled_from(["", " ", "    ", "\t"])
UNICODE = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
TITLE = "Études sur la pêche à la morue"


def some(draw, *choices):
    return draw(st.lists(st.sampled_from(choices), min_size=1, max_size=3))


@st.composite
def ris(draw):
    keywords = ("", "KW  - a\n", "KW  - a; b\nc \n", "KW  - \n", "KW  - a\n\n", "N1  - hetnet: n\n")
    ends = ("ER  - \n\n", "ER  -\n", "ER  - \n\n2.\n", "")
    records = [
        f"TY  - JOUR\nTI  - {TITLE} {i}\n{found}{draw(st.sampled_from(ends))}"
        for i, found in enumerate(some(draw, *keywords))
    ]
    return "".join(records) + "TY  - BOOK\nTI  - Last\nER  - " + draw(st.sampled_from(["", "\n"]))


@st.composite
def medline(draw):
    ends = ("", "OT  - a\n", "AB  - b\n      c\n", "OTO - NOTNLM\nOT  - a\nEDAT- 2020\n")
    text = "\n".join(
        f"PMID- {i}\nTI  - {TITLE} {i}\n{end}" for i, end in enumerate(some(draw, *ends), 1)
    )
    return text.rstrip() + draw(st.sampled_from(["", "\n", "\n\n"]))


@st.composite
def bibtex(draw):
    values = ("{}", '""', "{ }", r"{5\,mm}", "{{A; B}, C}", '"a; b;"', "{a,\n b }", "{{a; b}}")
    values += ("kw", "kw # {b}", '"a" # "b"', "{a (b; c), d}", "{a}, keywords = {b, c}", r"{a\,}")
    indent = draw(indents)
    fields = ("", ",", " % seen\n", *(f",\n{indent}keywords = {value}" for value in values))
    entries = (
        f"@article{{k{i},\n{indent}title = {{{TITLE} {i}}}{field}\n}}"
        for i, field in enumerate(some(draw, *fields))
    )
    return '@string{kw = "a"}\n% note\n' + "\n".join(entries)


def as_json(draw, value):
    indent, ascii = draw(st.sampled_from([None, 0, 2, "\t"])), draw(st.booleans())
    separators = draw(st.sampled_from([(",", ":"), (", ", ": "), (" ,", " : ")]))
    text = json.dumps(value, indent=indent, ensure_ascii=ascii, separators=separators)
    return text.replace('"@"', "1.50E+1").replace("/", "\\/")


@st.composite
def csl(draw):
    values = ("", " ", "a", "a; b, c;", "a,\nb", [], ["a, b"])
    extras = some(draw, {}, *({"keyword": value} for value in values))
    items = [
        {"id": f"a/{i}", "type": "article-journal", "title": f"{TITLE} {i}", **extra, "n": "@"}
        for i, extra in enumerate(extras)
    ]
    wrapped = {"nocite": {"id": "a"}, "references": items, "lang": "fr"}
    return as_json(draw, draw(st.sampled_from([items, wrapped, items[0]])))


def as_xml(draw, text):
    indent = draw(indents)
    return re.sub(r"\|+", lambda m: f"\n{indent * (len(m[0]) - 1)}" * bool(indent), text)


@st.composite
def pubmed(draw):
    ends = ("", "|||<KeywordList Owner='NLM' >||||<Keyword>a</Keyword>|||</KeywordList>")
    ends += ("|||<CoiStatement><![CDATA[<b>]]></CoiStatement>", "<!-- <KeywordList> -->")
    articles = "".join(
        f"||<PubmedArticle><MedlineCitation>|||<PMID>{i}</PMID>|||<Article>||||<ArticleTitle>"
        f"{TITLE} &#x41;{i}</ArticleTitle>|||</Article>{end}||</MedlineCitation></PubmedArticle>"
        for i, end in enumerate(some(draw, *ends), 1)
    )
    doctype = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "pubmed.dtd">'
    return as_xml(draw, f"{doctype}|<PubmedArticleSet>{articles}|</PubmedArticleSet>")


@st.composite
def marcxml(draw):
    field = "|||<datafield ind1=' ' tag='{}' ind2='0'>"
    field += "||||<subfield code='{}'>{}</subfield>|||</datafield>"
    ends = ("", field.format(853, 8, 1), field.format(650, "a", "A &amp; B"), "<!-- <record> -->")
    records = "".join(
        f'||<record>|||<leader>00000nam a2200000 a 4500</leader>|||<controlfield tag="001">{i}'
        f"</controlfield>{field.format(245, 'a', f'{TITLE} {i}')}{end}||</record>"
        for i, end in enumerate(some(draw, *ends))
    )
    text = f'<collection xmlns="http://www.loc.gov/MARC21/slim">{records}|</collection>'
    if draw(st.booleans()):
        text = re.sub(r"(</?)(?=[cdlrs])", r"\1m:", text).replace("xmlns", "xmlns:m")
        text = text.replace("<m:record> -->", "-->")
    return as_xml(draw, text)


@st.composite
def wos(draw):
    ends = (
        "",
        "DE a\n",
        "DE a; b\n   c; d;\nID E\n",
        "DE \n",
        "DE a (b; c) \n\n",
        "AB b\n   c\nUT 7\n",
    )
    records = (
        f"PT J\nAU Li, A\nTI {TITLE}\n   {i}\n{end.replace('7', f'WOS:{i}')}ER\n\n"
        for i, end in enumerate(some(draw, *ends))
    )
    return f"FN Clarivate\nVR 1.0\n{''.join(records)}EF" + draw(st.sampled_from(["", "\n"]))


@st.composite
def dblp(draw):
    ends = ("", "|||<note>Mine</note>", "|||<ee type='oa'>urn:x</ee>", "<!-- <note> -->")
    records = "".join(
        f"||<www key='homepages/{i}'><author>Li</author></www>||<article key='j/{i}'>|||<author>"
        f"G&#246;del</author>|||<title>{TITLE} <i>{i}</i></title>{end}||</article>"
        for i, end in enumerate(some(draw, *ends))
    )
    return as_xml(draw, f'<!DOCTYPE dblp SYSTEM "dblp.dtd">|<dblp>{records}|</dblp>')


@st.composite
def openalex(draw):
    values = ([], ["a"], [{"id": "k", "display_name": "a", "score": "@"}], [{"keyword": "b"}])
    works = [
        {"authorships": [], "id": f"https://openalex.org/W{i}", **extra, "title": f"{TITLE} {i}"}
        for i, extra in enumerate(some(draw, {}, *({"keywords": value} for value in values)))
    ]
    if draw(st.booleans()):
        return "".join(json.dumps(work) + "\n" for work in works)
    page = {"meta": {"count": len(works)}, "results": works, "group_by": []}
    return as_json(draw, draw(st.sampled_from([works, page, works[0]])))


@st.composite
def schema_org(draw):
    values = ("", "a, b", "a; b, c", [], ["a"], {"@type": "DefinedTerm", "name": "a"})
    extras = [{}, {"schema:keywords": "a"}, *({"keywords": value} for value in values)]
    works = [
        {"@type": "Article", "name": f"{TITLE} {i}", **extra, "author": {"name": "Li"}}
        | draw(st.sampled_from([{}, {"@id": f"#a {i}"}, {"id": f"_:b{i}"}]))
        for i, extra in enumerate(some(draw, *extras))
    ]
    context = {"@context": ["https://schema.org", {"name": "schema:name"}]}
    layouts = [context | {"@graph": works}, context | works[0] | {"citation": works[1:]}]
    return as_json(draw, draw(st.sampled_from([*layouts, [context | work for work in works]])))


ZOTERO = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:z="http://www.zotero.org/namespaces/export#" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/">{}|</rdf:RDF>'
)


@st.composite
def zotero(draw):
    automatic = "<z:AutomaticTag><rdf:value>b</rdf:value></z:AutomaticTag>"
    tags = ("", "|||<dc:subject>a</dc:subject>", f"|||<dc:subject>{automatic}</dc:subject>")
    names = st.sampled_from(["", ' rdf:about="#item_7"', ' rdf:about="http://a.org/x y7"'])
    items = "".join(
        f"||<rdf:Description{draw(names).replace('7', str(i))}>|||<z:itemType>book</z:itemType>"
        f"{tag}|||<dc:title>{TITLE} {i}</dc:title>||</rdf:Description>"
        for i, tag in enumerate(some(draw, *tags))
    )
    return as_xml(draw, ZOTERO.format(items))


@st.composite
def embase(draw):
    ends = ("", '"AUTHOR KEYWORDS","a, b","c"\n', '"ABSTRACT","a\n\nb"\n" "\n', "\n")
    records = enumerate(some(draw, *ends))
    return "".join(f'"TITLE","{TITLE} {i}"\n"AUTHOR NAMES","Li A."\n{end}' for i, end in records)


def marked_in_bytes(text, mark, encoding, newline):
    if text.startswith("<") and encoding == "cp1252":
        text = f'<?xml version="1.0" encoding="windows-1252"?>\n{text}'
    return mark + text.replace("\n", newline).encode(encoding)


def is_within(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


RECORDS = {
    "a.ris": ris(),
    "a.nbib": medline(),
    "a.bib": bibtex(),
    "a.json": csl(),
    "pubmed.xml": pubmed(),
    "marc.xml": marcxml(),
    "wos.txt": wos(),
    "dblp.xml": dblp(),
    "openalex.json": openalex(),
    "schema.json": schema_org(),
    "zotero.rdf": zotero(),
    "embase.csv": embase(),
}


def check(write, facts, name, data, first, second, origin):
    once = write(name, data, first, origin)
    assert once != data and is_within(data, once)
    assert write(name, once, first, origin) == once
    assert write(name, once, second, origin) == write(name, data, second, origin)
    named = Source.of_bytes(data, name).charset
    assert facts(name, once, encoding=named) == facts(name, data, encoding=named)
    return once


@pytest.mark.parametrize("name", RECORDS)
@seeded
@given(st.data(), labels, labels, origins, newlines)
def test_records(write, facts, name, data, first, second, origin, newline):
    encodings = UNICODE + [(b"", "cp1252")] * (not name.endswith(".json"))
    saved = marked_in_bytes(
        data.draw(RECORDS[name]), *data.draw(st.sampled_from(encodings)), newline
    )
    check(write, facts, name, saved, first, second, origin)
    assert write(name, write(name, saved, first), []) == saved


@seeded
@given(st.data(), labels, labels, origins, st.sampled_from([b"", b"\r\n"]))
def test_binary_marc(write, facts, marc, data, first, second, origin, padding):
    title, coding = data.draw(
        st.sampled_from(
            [(TITLE.encode(), "a"), (TITLE.encode(), " "), (TITLE.encode("latin-1"), " ")]
            + [(b"\x88L'\x89\xe2ete \x1b)N\xcd\xc9\xd2\x8d", " ")] * 2
        )
    )
    ends = ("SYS 0012", "852 0 $81$aHere", "650  0$82\\p$aCod.", "035   $a1", "883 2 $82\\p$aus")
    saved = b"".join(
        marc(f"001 {i}", b"245 00$a%b %d" % (title, i), *some(data.draw, *ends), coding=coding)
        + padding
        for i in range(2)
    )
    once = write("a.mrc", saved, first, origin)
    assert write("a.mrc", once, first, origin) == once != saved
    assert write("a.mrc", once, second, origin) == write("a.mrc", saved, second, origin)
    assert write("a.mrc", write("a.mrc", saved, first), []) == saved
    assert facts("a.mrc", once) == facts("a.mrc", saved)


@pytest.mark.parametrize(("name", "cut"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
@seeded
@given(st.data(), labels, labels, origins, newlines, st.sampled_from([*UNICODE, (b"", "cp1252")]))
def test_delimited_tables(write, facts, name, cut, data, first, second, origin, newline, saved_as):
    notes = ("", "a", '"b"', f'"c{cut} ""d"""', '"e\n\nf"', " 007 ", "=1+1")
    rows = [
        f"r{i}{cut}{TITLE} {i}{cut}{note}" for i, note in enumerate(some(data.draw, *notes) * 2)
    ]
    text = "\n".join([f'"id"{cut}text{cut}note', *rows]) + data.draw(st.sampled_from(["", "\n\n"]))
    once = check(
        write, facts, name, marked_in_bytes(text, *saved_as, newline), first, second, origin
    )
    written = once.removeprefix(saved_as[0]).decode(saved_as[1]).replace(newline, "\n")
    before, after = (list(csv.reader(io.StringIO(t), delimiter=cut)) for t in (text, written))
    assert [row[:3] for row in after] == before
    assert {len(row) for row in after if row} == {4 if origin == "model" else 5}
    if origin != "model":
        ours = rf'{cut}(?:hetnet_origin|{origin}){cut}(?:"(?:[^"]|"")*"|.*)$'
        assert re.sub(ours, "", written, flags=re.MULTILINE) == text


@seeded
@given(st.data(), labels, labels, origins, newlines, st.sampled_from(UNICODE), st.booleans())
def test_json_tables(write, facts, data, first, second, origin, newline, saved_as, is_array):
    extras = some(data.draw, {}, {"n": "@"}, {"in": {"id": "r0"}}, {"tags": ["a", "{"]}) * 2
    rows = [{"id": f"r{i}", "text": f"{TITLE} {i}", **extra} for i, extra in enumerate(extras)]
    name = "a.json" if is_array else "a.jsonl"
    text = as_json(data.draw, rows) if is_array else "\n".join(map(json.dumps, rows))
    once = check(
        write, facts, name, marked_in_bytes(text, *saved_as, newline), first, second, origin
    )
    written = once.removeprefix(saved_as[0]).decode(saved_as[1]).replace(newline, "\n")
    rest, count = re.subn(r' ?,\s*"hetnet_\w+" ?: ?"(?:[^"\\]|\\.)*"', "", written)
    assert rest == text and count == len(rows) * (1 if origin == "model" else 2)


@pytest.mark.parametrize(
    "file",
    [
        "bibtex/jabref2-string-concatenation.bib",
        "bibtex/scopus.bib",
        "bibtex/acl-anthology-mixed.bib",
        "ris/endnote.ris",
        "ris/zotero-asreview-labels.ris",
        "pubmed/medline-old.txt",
        "pubmed/inline-markup.xml",
        "csl-json/zotero-citekeys.json",
        "marc/loc-utf8.mrc",
        "marc/loc-marcxml.xml",
        "marc/marc8-accents.mrc",
        "scopus-csv/old-layout-ragged.csv",
        "other-csv/zotero.csv",
        "wos/tab-utf16.txt",
        "wos/plain-networks.txt",
        "dblp-xml/acta-entities.xml",
        "dblp-xml/theses-and-reports.xml",
        "openalex/api-page-25.json",
        "openalex/single-work.json",
        "openalex/snapshot-2023.jsonl",
        "schema-org/bioschemas-article.json",
        "schema-org/datacite-blogposting.json",
        "schema-org/ro-crate-project.json",
        "zotero-rdf/zotero-articles.rdf",
        "zotero-rdf/zotero-rdf-resource-element.rdf",
        "graphml/gephi-quakers.graphml",
    ],
)
def test_real_exports(write, facts, shared, file):
    data, label = (shared / "formats" / file).read_bytes(), 'R&D, "50%" {Ünï'
    once = write(file, data, [label])
    assert write(file, once, [label]) == once != data
    assert facts(file, once) == facts(file, data)
    is_table = "csv" in file or "wos/tab" in file or "graphml" in file
    assert write(file, once, []) == (write(file, data, []) if is_table else data)

import gzip
import http.server
import io
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from hetnet.core.errors import InputError
from hetnet.core.query_check import check_query
from hetnet.formats import Source, limits, load

CAPPED = """
import pathlib, resource, sys
from hetnet.core.errors import InputError
from hetnet.formats import load
from hetnet.core.query_check import check_query
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in map(pathlib.Path, sys.argv[1:]):
    try:
        print(check_query(path.read_text(), {}) if path.suffix == ".rq" else load(path))
    except InputError as error:
        print(error.problem)
"""
RDF = '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Bag>{}</Bag></RDF>'


def workbook_parts():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "text"])
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_input_past_the_limits_is_refused_under_a_cap(write, zipped):
    pytest.importorskip("resource", reason="this system cannot cap memory")
    block, deep = b"a,b\n" * 2**22, 100_000
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    again = '<!ENTITY e "xxxxxxxxxx">' + f'<!ENTITY e "{"&e;" * 10}">' * 10
    terms = ",".join(f'"t{n}": "t{n + 1}:x"' for n in range(deep))
    triples = "<a:a> <a:p> " + "<<( <a:a> <a:p> " * deep + "<a:a>" + " )>>" * deep + " .\n"
    inner = zipped({"a.txt": block})
    book, sheet = workbook_parts(), "xl/worksheets/sheet1.xml"
    book[sheet] = book[sheet].replace(b"</sheetData>", b'<row r="2000000000"/></sheetData>')
    with (huge := write("huge.csv", "id,text\n" * 9000)).open("ab") as file:
        file.truncate(3 << 30)
    with (long := write("long.nt", "<a:a> <a:p> <a:b> .\n" * 9000)).open("ab") as file:
        file.truncate(1 << 30)
    causes = {
        huge: "larger than 2 GiB",
        long: "longer than 64 MiB",
        write("a.ttl", f'<a:a> <a:p> "{"x" * 2**24}" .'): "longer than 16 MiB",
        write("a.csv.gz", gzip.compress(block) * 200): "500 times its size",
        write("a.xlsx", zipped({"sheet.xml": block * 5})): "500 times its size",
        write("b.zip", zipped({f"{n}.zip": inner for n in range(100)})): "500 times its size",
        write("a" + ".gz" * 6, b""): "packed more than",
        write("a.zip", zipped({"d/" * 2000 + "a.csv": "id\n1\n"})): "nested more than",
        write("a.jsonld", "[" * deep): "nested more than",
        write("b.jsonld", f'{{"@context": {{{terms}}}, "t0": 1}}'): "nested more than",
        write("a.jsonl", '{"a":' * 200 + "1" + "}" * 200): "nested more than",
        write("a.graphml", "<graphml>" + "<graph>" * deep): "nested more than",
        write("a.nt", triples): "triple terms",
        write("b.ttl", triples): "triple terms",
        write("a.rdf", f'<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><r>&e10;</r>'): "expands too far",
        # Only an entity's first declaration counts, so this file is within the limits.
        write("b.rdf", f"<!DOCTYPE r [{again}]>" + RDF.format("")): "1 statements",
        write("wide.csv", ("a," * 30_000 + "\n") * 2): "20,000 columns",
        write("b.xlsx", zipped(book)): "1,048,576 rows",
        write("a.rq", "ASK " + "{" * 200 + "}" * 200): "nested more than",
        write("b.rq", "ASK {FILTER(" + "1+" * deep + "1)}"): "2,000 brackets",
    }
    run = subprocess.run([sys.executable, "-c", CAPPED, *causes], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for (path, cause), message in zip(causes.items(), run.stdout.splitlines(), strict=True):
        assert cause in message, path.name


def test_entries_and_cells_are_counted(monkeypatch, zipped):
    monkeypatch.setattr(limits, "ARCHIVE_ENTRIES", 5)
    monkeypatch.setattr(limits, "CELLS", 5)
    inner = zipped({"a.txt": "a", "b.txt": "b"})
    with pytest.raises(InputError, match="more than 5 entries"):
        Source.of_bytes(zipped({"a.zip": inner, "b.zip": inner}), "all.zip")
    with pytest.raises(InputError, match="or 5 cells"):
        load(Source.of_bytes(b"id,text\n1,a\n2,b\n", "a.csv"))


def test_a_long_list_of_values_is_within_the_limits():
    rows = "(e:a-1.b -1.5) " * 5000
    assert check_query(f"SELECT ?a {{ VALUES (?a ?b) {{ {rows} }} }}", {"e": "e:"}) == ["a"]


def test_no_file_or_query_uses_the_network(zipped):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        dtd, entity = f'<!DOCTYPE r SYSTEM "{url}">', f'<!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]>'
        graphml = '<graphml><graph><node id="a">{}</node></graph></graphml>'
        book, sheet = workbook_parts(), "xl/worksheets/sheet1.xml"
        files = {
            "a.rdf": dtd + RDF.format(""),
            "b.rdf": entity + RDF.format("<li>&e;</li>"),
            "a.graphml": dtd + graphml.format(""),
            "b.graphml": entity + graphml.format("&e;"),
            "a.jsonld": f'{{"@context": "{url}", "@id": "a:a"}}',
            "b.jsonld": f'{{"@context": {{"@import": "{url}"}}, "@id": "a:a"}}',
            "c.jsonld": f'{{"@context": {{"p": {{"@id": "a:p", "@context": "{url}"}}}}, "p": 1}}',
            "a.ttl": f"<a:a> <http://www.w3.org/2002/07/owl#imports> <{url}> .",
            "a.xlsx": zipped(book | {sheet: dtd.encode() + book[sheet]}),
        }
        read = []
        for name, text in files.items():
            with suppress(InputError):
                load(Source.of_bytes(text if isinstance(text, bytes) else text.encode(), name))
                read.append(name)
        for keyword in ("SERVICE", "service silent", "SERVICESILENT", r"SERVIC\u0045"):
            with pytest.raises(InputError, match="SERVICE is not allowed"):
                check_query(f"ASK {{ {keyword} <{url}> {{ ?a ?b ?c }} }}", {})
        server.shutdown()
    assert (asked, read) == ([], ["a.rdf", "a.graphml", "a.ttl"])

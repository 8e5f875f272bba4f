import csv
import gzip
import io
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hetnet.errors import InputError
from hetnet.formats import Source, load
from hetnet.formats.tables import read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

CAPPED = """
import resource, sys
from hetnet.errors import InputError
from hetnet.formats import load
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        print(load(path))
    except InputError as error:
        print(error.problem)
"""


def zipped(name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def test_input_past_the_limits_is_refused_under_a_cap(write):
    pytest.importorskip("resource", reason="this system cannot cap memory")
    block = b"a,b\n" * 2**22
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with (huge := write("huge.csv", "id,text\n" * 9000)).open("ab") as file:
        file.truncate(3 << 30)
    causes = {
        huge: "larger than 2 GiB",
        write("a.csv.gz", gzip.compress(block) * 200): "500 times its size",
        write("a.xlsx", zipped("sheet.xml", block * 5)): "500 times its size",
        write("a" + ".gz" * 6, b""): "packed more than",
        write("a.zip", zipped("d/" * 2000 + "a.csv", "id\n1\n")): "nested more than",
        write("a.jsonld", "[" * 100_000): "nested more than",
        write("a.graphml", "<graphml>" + "<graph>" * 100_000): "nested more than",
        write("a.rdf", f'<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><r>&e10;</r>'): "expands too far",
        write("wide.csv", ("a," * 30_000 + "\n") * 2): "20,000 columns",
    }
    run = subprocess.run([sys.executable, "-c", CAPPED, *causes], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for cause, message in zip(causes.values(), run.stdout.splitlines(), strict=True):
        assert cause in message


cells = st.text('ab1é ,;|\t"\n', max_size=8).map(lambda text: f"x{text}y")


@seeded
@given(
    st.lists(st.tuples(cells, cells, cells).map(list), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_csv_writes_reads_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "a", "b"], *rows])
    assert read_table(Source.of_bytes(text.getvalue().encode(), "a.csv", "utf-8")).rows == rows


SAMPLES = {
    "a.csv": b'id,title,tags,n,label\n1,"On, graphs",a|b,1.5,x\n2,On joins,b,2,y\n',
    "e.tsv": b"source\ttarget\tweight\na\tb\t1\nb\tc\t2\n",
    "a.jsonl": b'{"id": 1, "v": [0.5, 1], "o": {"k": "x"}}\n{"id": 2, "v": [1.5, 1]}\n',
    "a.nt": b'<a:a> <a:p> "x"@en .\n_:b <a:p> <a:a> .\n',
    "a.jsonld": b'{"@context": {"p": "a:p"}, "@id": "a:a", "p": [1, {"p": "x"}]}',
    "a.graphml": b'<graphml><key id="k"/><graph><node id="a"><data key="k">1</data></node>'
    b'<edge source="a" target="a"/></graph></graphml>',
    "a.content": b"a\t0\t1\tx\nb\t1\t0\ty\n",
    "a.sgm": b'<REUTERS NEWID="1"><TOPICS><D>a</D></TOPICS><TEXT>x &#3;</TEXT></REUTERS>',
    "a.zip": zipped("a.csv", "id,text\n1,one\n"),
}


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(
    st.floats(0, 1),
    st.integers(0, 9),
    st.lists(st.sampled_from(b'\0\t\n\r ",;|<{[-.1e\xff'), max_size=3),
)
def test_a_damaged_file_gives_a_graph_or_a_clear_error(name, place, removed, inserted):
    data = SAMPLES[name]
    start = int(place * len(data))
    with suppress(InputError):
        assert len(
            load(Source.of_bytes(data[:start] + bytes(inserted) + data[start + removed :], name))
        )

"""Bytes become the same text however they were saved."""

import codecs

import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Source


def ris(title, *authors):
    names = "".join(f"AU  - {name}\r\n" for name in authors)
    return f"TY  - JOUR\r\nTI  - {title}\r\n{names}ER  - \r\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", ris("Herring", "Sørby, Åse", "Peña, Inés")),
        ("cp1252", ris("Nets", "Jørgensen, Søren")),
        ("cp1252", ris("Tides", "Gonçalves, João", "Lefèvre, Hélène")),
        ("cp1252", "entity,label\na,España\n"),
        ("cp1250", ris("Połowy śledzia na Bałtyku i ich wpływ na ceny", "Dąbrowska, Małgorzata")),
        ("cp1250", ris("Chov kaprů v jižních Čechách", "Dvořák, Jiří", "Němcová, Božena")),
        ("cp1251", ris("Запасы трески в северных морях", "Орлова, Елена")),
        ("cp932", ris("北の海におけるタラの資源量について", "山田, 太郎")),
        ("gbk", ris("北方海域鳕鱼资源的变化及其原因研究", "王小明")),
    ],
)
def test_a_small_file_in_a_legacy_encoding(encoding, text):
    source = Source.of_bytes(text.encode(encoding), "a.txt")
    assert (source.text(), source.is_encoding_guessed) == (text, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_settles_the_encoding_and_is_no_text(encoding, named):
    text = "Åse\r\nSørby\n"
    source = Source.of_bytes(data := f"\ufeff{text}".encode(encoding), "a.txt", named)
    assert source.text() == source.head == "".join(source.lines()) == text
    assert source.byte_order_mark + text.encode(source.charset) == data
    assert not source.is_encoding_guessed


@pytest.mark.parametrize("suffix", [".nt", ".ttl", ".nq", ".trig"])
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_nul_characters_do_not_make_rdf_utf16(write, suffix, mark):
    value = "c\0o\0d\0" * 40
    graph = hetnet.load(write("a" + suffix, mark + f'<e:a> <e:p> "{value}" .\n'.encode()))
    assert graph.literals.values == [value]


GRAPHML = '<graphml><graph><node id="Sørby"/></graph></graphml>'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ttl", '<e:a> <e:p> "Sørby" .\n'),
        ("a.nt", '<e:a> <e:p> "Sørby" .\n'),
        ("a.jsonl", '{"id": "Sørby", "text": "cod"}\n'),
        ("a.json", '[\n {\n  "id": "Sørby", "text": "cod"}]'),
        ("a.graphml", GRAPHML),
        ("a.graphml", '<?xml version="1.0" encoding="UTF-8"?>' + GRAPHML),
    ],
)
def test_a_format_that_fixes_its_encoding_is_never_guessed(write, name, text):
    path = write(name, text.encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        hetnet.load(path)
    graph = hetnet.load(path, encoding="cp1252")
    assert "Sørby" in [*graph.nodes.ids, *graph.literals.values]


@pytest.mark.parametrize(
    ("declared", "encoding", "read"),
    [("ISO-8859-2", "cp1252", "Sřrby"), ("latin1", "cp1252", "Sørby"), ("UTF-16", "utf8", "Sørby")],
)
def test_xml_is_read_as_it_declares(write, caplog, declared, encoding, read):
    text = f"<?xml version='1.0' encoding='{declared}'?>{GRAPHML}"
    assert read in hetnet.load(write("a.graphml", text.encode(encoding))).nodes.ids
    assert "--encoding" not in caplog.text


def test_xml_that_declares_an_unknown_encoding_is_refused(write):
    with pytest.raises(InputError, match="there is no encoding 'runes'"):
        hetnet.load(write("a.graphml", f"<?xml version='1.0' encoding='runes'?>{GRAPHML}"))

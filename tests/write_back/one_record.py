"""The smallest file of each format. Its record is called Cod."""

RIS = "TY  - JOUR\nTI  - Cod\n{}ER  - \n"
MEDLINE = b"PMID- 1\nTI  - Cod\nOT  - nets\nEDAT- 2020\nSO  - J\n"
PUBMED = (
    b"<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>Cod"
    b"</ArticleTitle></Article><CoiStatement/></MedlineCitation></PubmedArticle></PubmedArticleSet>"
)
ENDNOTE = (
    b"<xml><records><record><ref-type>17</ref-type><titles><title>Cod</title></titles>%b"
    b"<dates><year>2020</year></dates></record></records></xml>"
)
FILES = {
    "a.enw": b"%0 Journal Article\n%T Cod\n",
    "endnote.xml": ENDNOTE % b"",
    "a.ris": RIS.format("").encode(),
    "a.bib": b"@article{k, title = {Cod}}\n",
    "a.json": b'[{"id": "k", "type": "article-journal", "title": "Cod"}]',
    "a.nbib": MEDLINE,
    "a.txt": MEDLINE,
    "pubmed.xml": PUBMED,
    "a.mrc": b"00060nam a2200049   4500001000200000245000800002\x1e7\x1e00\x1faCod\x1e\x1d",
    "marc.xml": b'<record><leader/><controlfield tag="001">7</controlfield></record>',
    "wos.txt": b"FN W\nVR 1.0\nPT J\nTI Cod\nER\n\nEF",
    "dblp.xml": b'<dblp><article key="k"><title>Cod</title></article></dblp>',
    "openalex.json": b'{"id": "https://openalex.org/W1", "title": "Cod"}',
    "schema.json": b'{"@context": "https://schema.org", "@type": "Book", "name": "Cod"}',
    "zotero.rdf": b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    b'xmlns:z="http://www.zotero.org/namespaces/export#"><rdf:Description rdf:about="#item_1">'
    b'<z:itemType>book</z:itemType><title xmlns="http://purl.org/dc/elements/1.1/">Cod</title>'
    b"</rdf:Description></rdf:RDF>",
    "embase.csv": b'"SEARCH QUERY"\n"fish"\n\n"TITLE","Cod"\n"AUTHOR NAMES","Li A."\n',
    "a.csv": b"id,text\na,cod nets\nb,rock lava\n",
    "a.jsonl": b'{"id": "a", "text": "cod nets"}\n{"id": "b", "text": "rock lava"}\n',
}

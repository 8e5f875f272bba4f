"""Query facts and predictions together, and add the predictions to your own rdflib graph."""

from importlib.resources import files

import rdflib

import hetnet

mine = rdflib.Graph().parse(str(files("hetnet") / "data" / "synthetic-library.ttl"))
task = hetnet.load(mine).task("paper", label="subject")
predictions = hetnet.AutoClassifier().fit(task.X, task.y).classify(task.unlabelled)

answer = predictions.query(
    """SELECT ?title ?subject WHERE {
         ?paper dcterms:creator/foaf:name ?author ;
                dcterms:title ?title ;
                hn:predicted/skos:prefLabel ?subject .
       } ORDER BY ?title""",
    {"author": "Synthetic Author 3"},
)
for row in answer:
    print(f"{row.title} -> {row.subject}")

before = len(mine)
predictions.to_rdflib(into=mine)
print(f"Added {len(mine) - before} triples")

"""hetnet demo"""

from importlib.resources import files
from pathlib import Path

import hetnet
from hetnet.cli.command import option
from hetnet.cli.figures import quality_of_labels
from hetnet.cli.graphs import print_answer
from hetnet.cli.terminal import print_table
from hetnet.core.files import atomic_output
from hetnet.core.notices import notice

SAMPLE = files("hetnet") / "data" / "synthetic-library.ttl"
_QUERY = """SELECT ?subject (COUNT(?paper) AS ?papers)
WHERE { ?paper hn:predicted/skos:prefLabel ?subject }
GROUP BY ?subject ORDER BY DESC(?papers) ?subject"""


def demo(
    save_sample: Path | None = option("FILE.ttl", "Only write the sample to this file."),
) -> None:
    """Label the bundled synthetic library, and query the result.

    \b
    Example:
      hetnet demo
    """
    if save_sample is not None:
        with atomic_output(save_sample) as stream:
            stream.write(SAMPLE.read_bytes())
        notice(f"Wrote the sample to {save_sample}.")
        return

    from hetnet.results.sparql import Database

    graph = hetnet.load(str(SAMPLE))
    task = graph.task("paper", label="subject")
    print(f"A synthetic library: {len(task.X)} papers have a subject, {len(task.unlabelled)} not.")
    model = hetnet.make_model().fit(task.X, task.labels)
    predictions = model.classify(task.unlabelled)
    print(quality_of_labels(predictions))

    rows = sorted(predictions.rows(), key=lambda row: -row["certainty"])
    columns = ["name", "label_name", "score", "certainty"]
    for title, some in (("The safest labels", rows[:4]), ("The ones to check first", rows[:-5:-1])):
        print(f"\n{title}:")
        print_table(
            ["paper", "subject", "score", "certainty"], ([r[c] for c in columns] for r in some)
        )
    print(f"\nSPARQL over the graph and its predictions:\n{_QUERY}\n")
    print_answer(Database(graph, predictions.to_graph()).run(_QUERY), "table")
    print("\nDo the same yourself:")
    print("  hetnet demo --save-sample library.ttl")
    print("  hetnet classify library.ttl -o predictions.csv")
    print("Or in the browser:")
    print("  hetnet serve library.ttl")

"""Screen a library for papers on one subject, until the stopping test says that few are left."""

from importlib.resources import files

import hetnet

graph = hetnet.load(files("hetnet") / "data" / "synthetic-library.ttl")
screening = hetnet.Screening(graph, hide=["subject"], recall=0.8)
screening.add_topic("ranking documents for a search query")


def is_relevant(id: str) -> bool:
    """Stands in for a person who reads the record."""
    title = screening.record(id)["title"]
    return any(word in title for word in ("relevance", "search", "crawl", "click"))


while not (status := screening.status()).may_stop:
    for id in screening.next(5):
        include = is_relevant(id)
        screening.decide(id, include, reason="" if include else "another subject")

print(f"Read {status.screened} of {status.records} papers, and included {status.included}.")
print(f"Recall: {status.included / sum(map(is_relevant, screening.ids)):.0%}")

"""A project: a folder with the inputs of one job, the decisions on them, and the current model.

Nothing is imported here, so that any command can ask at no cost whether a path is a project.
"""

import os

MANIFEST = "hetnet-project.json"
INPUTS, VOCABULARIES, VERDICTS = "inputs", "vocabularies", "verdicts.csv"
MODEL, READING = "model.hetnet", "reading.sqlite"


def is_project(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.join(path, MANIFEST))

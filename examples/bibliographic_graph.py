"""Label the papers of a library from their titles, authors, venues and citations."""

from importlib.resources import files

import hetnet

graph = hetnet.load(files("hetnet") / "data" / "synthetic-library.ttl")
task = graph.task("paper", label="subject")

model = hetnet.AutoClassifier().fit(task.X, task.y)
print(f"Cross-validated accuracy: {model.outcome().quality().accuracy:.2f}")

predictions = model.classify(task.unlabelled)
doubtful = min(predictions, key=lambda prediction: prediction.certainty)
print(f"Check first: {doubtful.name}")
print(predictions.explain(doubtful.entity).to_text())

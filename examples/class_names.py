"""Label texts from the names of classes alone, and count them."""

import hetnet

# Invented titles. Some hold no word of their class's name.
TITLES = [
    "Radio antenna design for small satellites",
    "A radio receiver with a low-noise amplifier",
    "Radio links with a folded antenna and amplifier",
    "An antenna array and its amplifier",
    "Security of passwords against phishing attacks",
    "Malware attacks and network security",
    "Phishing attacks that spread malware",
]

graph = hetnet.Entities.from_texts(TITLES).graph
task = graph.task("document", classes=["Radio design", "Security"])
model = hetnet.AutoClassifier().fit(task.X, task.y)
predictions = model.classify(task.unlabelled)

for title, prediction in zip(TITLES, predictions, strict=True):
    print(f"{title}: {', '.join(prediction.labels) or 'no class'}")
for row in hetnet.count_by_year(predictions).rows():
    print(row["name"], row["total"])

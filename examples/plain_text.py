"""Plain text is a graph without links: a list of strings will do."""

from sklearn.linear_model import LogisticRegression

from hetnet import ContentClassifier, Representation

texts = {
    "Knead the dough and bake the bread": "cooking",
    "Simmer the soup with onions": "cooking",
    "Bake the cake in a hot oven": "cooking",
    "The striker scored a late goal": "sport",
    "The team won the cup final": "sport",
    "A penalty decided the match": "sport",
}
model = ContentClassifier(LogisticRegression(), Representation("ltc"))
model.fit(list(texts), list(texts.values()))

for prediction in model.classify(["Baking bread at home", "Two goals in the final"]):
    print(f"{prediction.name}: {prediction.labels[0]}")

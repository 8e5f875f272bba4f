"""Fill in a column of one data frame from the table that it refers to. Needs pandas."""

import pandas as pd

import hetnet

goods = ["fresh fruit and vegetables", "hammers, saws and nails", "novels and poetry"]
suppliers = pd.DataFrame({"supplier_id": range(24)})
suppliers["description"] = [f"Supplier {n} of {goods[n % 3]}" for n in range(24)]

invoices = pd.DataFrame({"invoice_id": range(500, 620), "supplier_id": [*range(24)] * 5})
invoices["amount"] = [19.5 + n * 37 % 200 for n in range(120)]
invoices["account"] = [["canteen", "repairs", "library"][n % 3] for n in invoices["supplier_id"]]
# No invoice of these suppliers has been booked yet.
invoices.loc[invoices["supplier_id"] > 20, "account"] = None

graph = hetnet.load({"invoice": invoices, "supplier": suppliers})
task = graph.task("invoice", label="account")
predictions = hetnet.AutoClassifier().fit(task.X, task.y).classify(task.unlabelled)

booked = invoices.merge(predictions.to_pandas(), on="invoice_id")
print(booked[["invoice_id", "supplier_id", "label", "certainty"]].head(3))

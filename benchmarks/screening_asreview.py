"""ASReview's side of screening.py, which runs this in a Python that has ASReview 3.

It reads a review as JSON, and prints the order of reading from each start.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle, __version__
from asreview.models.models import get_ai_config
from threadpoolctl import threadpool_limits


def main() -> None:
    job = json.load(sys.stdin)
    relevant = np.array(job["relevant"], int)
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    vectors = cycle.transform(pd.DataFrame({"title": job["titles"], "abstract": job["abstracts"]}))
    orders, seconds = [], []
    for start in job["starts"]:
        order, spent = list(start), []
        while relevant[order].sum() < relevant.sum():
            began = time.process_time()
            cycle.fit(vectors[order], relevant[order])
            rest = np.setdiff1d(np.arange(len(relevant)), order)
            order += rest[cycle.rank(vectors[rest])[: job["batch"]]].tolist()
            spent.append(time.process_time() - began)
        orders.append(order)
        seconds.append(spent)
    json.dump({"version": __version__, "orders": orders, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

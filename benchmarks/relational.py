"""AutoClassifier with its defaults on three databases, given as DataFrames without their keys.

With --peers, relational_peers.py runs on the same splits.
"""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from relational_tasks import TASKS, Task, quality

import hetnet


def figures(task: Task, source: Any, seed: int, validation: bool) -> tuple[float, float]:
    start, (train, test) = time.process_time(), task.split(seed, validation)
    timing = {"time": task.time} if task.time else {}
    X = hetnet.load(source).task(task.target, label=task.label, **timing).X
    model = hetnet.AutoClassifier(random_state=seed).fit(X[train], task.y[train])
    score = quality(model.predict_proba(X[test]), model.classes_, task.y[test])
    return score, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(TASKS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--validation", action="store_true", help="leave the test part unread")
    parser.add_argument("--peers", help="a Python with skrub and Featuretools")
    settings = parser.parse_intermixed_args()
    print("| Set | Method | ROC AUC or accuracy | CPU s |")
    for name in settings.sets:
        task = TASKS[name](settings.data)
        with TemporaryDirectory() as folder:
            sources: dict[str, Any] = {"DataFrames": task.tables}
            if task.file:
                for table, rows in task.tables.items():
                    rows.to_csv(Path(folder, f"{table}.csv"))
                sources |= {"SQLite": task.file, "CSV": folder}
            for kind, source in sources.items():
                runs = [figures(task, source, n, settings.validation) for n in range(settings.runs)]
                score, seconds = np.mean(runs, axis=0)
                print(f"| {name} | hetnet, {kind} | {score:.2f} | {seconds:.0f} |", flush=True)
        if settings.peers:
            script = Path(__file__).with_name("relational_peers.py")
            options = ["--runs", str(settings.runs), *["--validation"] * settings.validation]
            subprocess.run([settings.peers, script, settings.data, name, *options], check=True)


if __name__ == "__main__":
    main()

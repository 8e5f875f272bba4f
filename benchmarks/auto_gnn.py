"""AutoClassifier beside PyG models on one HGB set, in one process. Needs torch_geometric.

Loading is timed for none. A network stops early on a fifth of the training labels. It is named
by its kind, its layers, and whose features it takes: all types', or only the target's.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn
from torch.nn import functional
from torch_geometric.nn import HeteroConv, HGTConv, SAGEConv

from hetnet import AutoClassifier, Task, hold_out
from hetnet.core.matrices import top_mask
from hetnet.evaluate import measure
from hetnet.graph import distinct_steps
from hetnet_adapters.datasets import load_benchmark

HIDDEN, PATIENCE, MAX_EPOCHS = 64, 15, 200
NETWORKS = ["sage-2-all", "sage-3-target", "hgt-2-all"]


class Network(nn.Module):
    def __init__(self, task: Task, kind: str, layers: int, inputs: str) -> None:
        super().__init__()
        graph = task.graph
        names = [n for n, members in graph.types.items() if linked(task, members)]
        type_of, self.place = np.zeros(len(graph), int), np.zeros(len(graph), int)
        for number, name in enumerate(names):
            type_of[graph.types[name]] = number
            self.place[graph.types[name]] = np.arange(len(graph.types[name]))
        self.target = names[type_of[task.X.index[0]]]
        self.features = {
            names[type_of[block.entities[0]]]: torch.tensor(block.matrix.toarray())
            for block in graph.features.values()
            if inputs == "all" or names[type_of[block.entities[0]]] == self.target
        }
        self.edges = {}
        for number, step in enumerate(distinct_steps(graph)):
            sources, targets = step.matrix(graph).nonzero()
            key = names[type_of[sources[0]]], f"r{number}", names[type_of[targets[0]]]
            self.edges[key] = torch.tensor(self.place[np.stack([sources, targets])])
        self.first = nn.ModuleDict(
            {
                f"{name}_": nn.Linear(self.features[name].shape[1], HIDDEN)
                if name in self.features
                else nn.Embedding(len(graph.types[name]), HIDDEN)
                for name in names
            }
        )
        for name in set(names) - set(self.features):
            nn.init.normal_(self.first[f"{name}_"].weight, std=len(graph.types[name]) ** -0.5 * 4)
        self.layers = nn.ModuleList(
            HeteroConv({key: SAGEConv(HIDDEN, HIDDEN) for key in self.edges}, aggr="mean")
            if kind == "sage"
            else HGTConv(HIDDEN, HIDDEN, (names, list(self.edges)), heads=2)
            for _ in range(layers)
        )
        self.last = nn.Linear(HIDDEN, len(task.labels.classes))

    def forward(self) -> torch.Tensor:
        states = {
            key[:-1]: layer(self.features[key[:-1]]) if key[:-1] in self.features else layer.weight
            for key, layer in self.first.items()
        }
        for layer in self.layers:
            states = {k: functional.dropout(v, 0.5, self.training) for k, v in states.items()}
            states = {k: functional.elu(v) for k, v in layer(states, self.edges).items()}
        return self.last(states[self.target])


def linked(task: Task, members: np.ndarray) -> bool:
    return any(step.matrix(task.graph)[members].nnz for step in distinct_steps(task.graph))


def run_network(task: Task, name: str, deadline: float) -> tuple[np.ndarray, str]:
    torch.manual_seed(0)
    kind, layers, inputs = name.split("-")
    network = Network(task, kind, int(layers), inputs)
    optimiser = torch.optim.Adam(network.parameters(), 0.005, weight_decay=1e-3)
    loss_of = (
        functional.binary_cross_entropy_with_logits if task.multilabel else functional.cross_entropy
    )
    truth, rows = torch.tensor(task.labels.matrix.toarray()), network.place[task.X.index]
    train, check = hold_out(task.labels, 0.2)
    best_loss, best_epoch, best = np.inf, 0, torch.empty(0)
    for epoch in range(MAX_EPOCHS):
        optimiser.zero_grad()
        loss_of(network.train()()[rows[train]], truth[train]).backward()
        optimiser.step()
        with torch.no_grad():
            logits = network.eval()()
        if (loss := loss_of(logits[rows[check]], truth[check]).item()) < best_loss - 1e-3:
            best_loss, best_epoch, best = loss, epoch, logits
        if (cut := time.perf_counter() > deadline) or epoch - best_epoch >= PATIENCE:
            break
    scores = best.numpy()
    assigned = top_mask(scores, 1) | ((scores > 0) & task.multilabel)
    checked = measure(task.labels[check], assigned[rows[check]]).micro_f1
    note = f"{epoch + 1} epochs{', cut short' * cut}, validation micro F1 {checked:.1%}"
    return assigned[network.place[task.test.index]], note


def run_auto(task: Task) -> tuple[np.ndarray, str]:
    model = AutoClassifier().fit(task.X, task.labels)
    return model.outcome(task.test, task.test_labels).assigned, ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=["hgb-dblp", "hgb-acm", "hgb-imdb"])
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--most", type=float, default=40, help="a network's time, over auto's")
    settings = parser.parse_intermixed_args()
    task = load_benchmark(settings.set, settings.data)
    torch.set_num_threads(settings.threads)
    # Imports and word lists are not timed, any more than PyTorch's are.
    AutoClassifier().fit(["the cats purr", "the dogs bark"], [0, 1])
    print("| Set | Model | Macro/micro F1 | Seconds | Over auto's | Note |")
    ours = None
    for name in ["auto", *settings.networks]:
        with threadpool_limits(settings.threads):
            start = time.perf_counter()
            if ours is None:
                assigned, note = run_auto(task)
            else:
                assigned, note = run_network(task, name, start + settings.most * ours)
            seconds = time.perf_counter() - start
        ours, quality = ours or seconds, measure(task.test_labels, assigned)
        f1 = f"{100 * quality.macro_f1:.2f}/{100 * quality.micro_f1:.2f}"
        cells = settings.set, name, f1, f"{seconds:.1f}", f"{seconds / ours:.1f}", note
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()

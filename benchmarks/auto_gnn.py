"""AutoClassifier beside tuned graph neural networks, on each set's first split and one core.

The networks have the settings that Luo, Shi and Wu (2024) publish for their GCN. They also get the
validation labels, which choose their epoch. Loading is timed for none. Needs torch_geometric.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from auto_graphs import arrays, figures, nodes, quality
from threadpoolctl import threadpool_limits
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_undirected

from hetnet import AutoClassifier


@dataclass(frozen=True)
class Settings:
    layers: int
    width: int
    dropout: float
    rate: float
    decay: float
    epochs: int
    # Whether each layer has a residual connection and batch normalisation.
    deep: bool = False


TUNED = {
    "cora": Settings(3, 512, 0.7, 0.001, 5e-4, 500),
    "citeseer": Settings(2, 512, 0.5, 0.001, 0.01, 500),
    "chameleon_filtered": Settings(5, 512, 0.2, 0.005, 0.001, 200),
    "minesweeper": Settings(12, 64, 0.2, 0.01, 0.0, 2000, deep=True),
}


class Layer(nn.Module):
    def __init__(self, inputs: int, settings: Settings, edges: torch.Tensor) -> None:
        super().__init__()
        self.edges, self.convolution = edges, GCNConv(inputs, settings.width, cached=True)
        self.residual = nn.Linear(inputs, settings.width) if settings.deep else None
        norm = nn.BatchNorm1d(settings.width) if settings.deep else nn.Identity()
        self.rest = nn.Sequential(norm, nn.ReLU(), nn.Dropout(settings.dropout))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        passed = self.convolution(states, self.edges)
        return self.rest(passed if self.residual is None else passed + self.residual(states))


def run_network(
    given: dict[str, np.ndarray], settings: Settings, limit: float
) -> tuple[float, str]:
    torch.manual_seed(0)
    features, y = torch.tensor(given["node_features"]).float(), given["node_labels"]
    edges = to_undirected(torch.tensor(given["edges"].T).long())
    train, check, test = (given[f"{part}_masks"][0] for part in ("train", "val", "test"))
    widths = [features.shape[1], *[settings.width] * (settings.layers - 1)]
    layers = (Layer(width, settings, edges) for width in widths)
    network = nn.Sequential(*layers, nn.Linear(settings.width, int(y.max()) + 1))
    optimiser = torch.optim.Adam(network.parameters(), settings.rate, weight_decay=settings.decay)
    start, best, kept, found, epochs = time.process_time(), -1.0, np.empty(0), 0.0, 0
    while epochs < settings.epochs and time.process_time() - start < limit:
        optimiser.zero_grad()
        logits = network.train()(features)[train]
        functional.cross_entropy(logits, torch.tensor(y[train]).long()).backward()
        optimiser.step()
        with torch.no_grad():
            chances = network.eval()(features).softmax(dim=1).numpy()
        if (score := quality(chances[check], y[check])) > best:
            best, kept, found = score, chances, time.process_time() - start
        epochs += 1
    note = f"{epochs} of {settings.epochs} epochs; the best came after {found:.0f} s"
    return quality(kept[test], y[test]), note


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(TUNED))
    parser.add_argument("--minutes", type=float, default=30, help="a network's limit of CPU time")
    settings = parser.parse_intermixed_args()
    torch.set_num_threads(1)
    # Imports and word lists are not timed, any more than PyTorch's are.
    AutoClassifier().fit(["the cats purr", "the dogs bark"], [0, 1])
    print("| Set | auto | Its CPU s | GCN | Its CPU s | Ratio | Note |")
    for name in settings.sets:
        given = arrays(settings.data, name)
        split = given["train_masks"][0], given["test_masks"][0]
        with threadpool_limits(1):
            ours, _, seconds = figures(nodes(given), given["node_labels"], *split, seed=0)
            start = time.process_time()
            theirs, note = run_network(given, TUNED[name], 60 * settings.minutes)
        taken = time.process_time() - start
        times = f"{seconds:.1f} | {theirs:.1f} | {taken:.0f} | {taken / seconds:.0f}"
        print(f"| {name} | {ours:.1f} | {times} | {note} |", flush=True)


if __name__ == "__main__":
    main()

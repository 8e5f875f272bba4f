"""scikit-network's diffusion and a sampled GraphSAGE on the generated library of `scale.py`.

Each runs in a process of its own, from the N-Triples file to a label for every unlabelled paper.
Both take the links as one undirected relation, and hold back a tenth of the labels to choose their
number of steps or epochs. Needs scikit-network and torch_geometric, and a POSIX system.
"""

import argparse
import resource
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv
from scipy import sparse
from synthetic import DC, EX, Library

FANOUT, WIDTH, BATCH, EPOCHS = 20, 64, 512, 10


@dataclass
class Network:
    names: pa.Array
    links: sparse.csr_matrix
    words: sparse.csr_matrix
    # -1 for a node without a label.
    labels: np.ndarray

    def split(self) -> tuple[np.ndarray, np.ndarray]:
        labelled = np.random.default_rng(0).permutation(np.flatnonzero(self.labels >= 0))
        return labelled[len(labelled) // 10 :], labelled[: len(labelled) // 10]


def read(path: Path) -> Network:
    """The generator's terms have no escapes, so a CSV reader can split its lines."""
    columns = csv.ReadOptions(column_names=["s", "p", "o", "end"])
    coded = csv.ConvertOptions(column_types={"p": pa.dictionary(pa.int32(), pa.string())})
    table = csv.read_csv(path, columns, csv.ParseOptions(delimiter=" "), coded)

    def having(*names: str) -> pa.Table:
        return table.filter(compute.field("p").isin([f"<{DC}{name}>" for name in names]))

    links, titles = having("isPartOf", "creator", "references"), having("title")
    subjects = having("subject")
    names = pa.chunked_array(links["s"].chunks + links["o"].chunks).unique()

    def index(column: pa.ChunkedArray) -> np.ndarray:
        return compute.index_in(column, names).to_numpy()

    def ones(rows: np.ndarray, cols: np.ndarray, width: int) -> sparse.csr_matrix:
        return sparse.csr_matrix((np.ones(len(rows), "f"), (rows, cols)), (len(names), width))

    forward = ones(index(links["s"]), index(links["o"]), len(names))
    tokens = compute.utf8_split_whitespace(titles["o"]).combine_chunks()
    terms = tokens.flatten().dictionary_encode()
    owners = index(titles["s"])[tokens.value_parent_indices().to_numpy()]
    words = ones(owners, terms.indices.to_numpy(), len(terms.dictionary))
    labels = np.full(len(names), -1)
    labels[index(subjects["s"])] = numbers(subjects["o"], "class")
    return Network(names, forward + forward.T, words, labels)


def numbers(iris: pa.Array, kind: str) -> np.ndarray:
    return compute.utf8_slice_codeunits(iris, len(f"<{EX}{kind}"), -1).cast("int64").to_numpy()


def diffusion(network: Network) -> tuple[np.ndarray, str]:
    from sknetwork.classification import DiffusionClassifier

    def spread(steps: int, known: np.ndarray) -> np.ndarray:
        return DiffusionClassifier(n_iter=steps).fit_predict(network.links, known)

    _, check = network.split()
    known = network.labels.copy()
    known[check] = -1
    steps = max((3, 10, 30), key=lambda n: np.mean((spread(n, known) == network.labels)[check]))
    return spread(steps, network.labels), f"{steps} steps"


def graphsage(network: Network) -> tuple[np.ndarray, str]:
    """Two layers, trained on sampled neighbours and predicting from all.

    A node's input is its learned word vectors and, as the other methods have, its known label.
    """
    import torch
    from torch.nn import EmbeddingBag, ModuleList, functional
    from torch_geometric.nn import SAGEConv

    warnings.filterwarnings("ignore", "Sparse CSR")
    torch.manual_seed(0)
    rng, links, y = np.random.default_rng(0), network.links, torch.tensor(network.labels)
    bag = EmbeddingBag(network.words.shape[1], WIDTH)
    torch.nn.init.normal_(bag.weight, std=0.01)
    classes = int(y.max()) + 1
    first, second = SAGEConv(WIDTH + classes, WIDTH), SAGEConv(WIDTH, classes)
    optimiser = torch.optim.Adam(ModuleList([bag, first, second]).parameters(), 0.01)

    def embed(nodes: np.ndarray, hidden: np.ndarray) -> torch.Tensor:
        words = network.words[nodes]
        means = bag(torch.tensor(words.indices), torch.tensor(words.indptr[:-1]))
        shown = np.where(np.isin(nodes, hidden), -1, network.labels[nodes])
        labels = torch.tensor(shown[:, None] == np.arange(classes))
        return torch.cat([functional.dropout(means, training=torch.is_grad_enabled()), labels], 1)

    def tensor(matrix: sparse.csr_matrix) -> torch.Tensor:
        parts = map(torch.tensor, (matrix.indptr, matrix.indices, np.ones_like(matrix.data)))
        return torch.sparse_csr_tensor(*parts, matrix.shape, check_invariants=False)

    def sample(nodes: np.ndarray) -> tuple[np.ndarray, torch.Tensor, np.ndarray]:
        """The nodes one step on, the drawn links into `nodes`, and where `nodes` are among them."""
        starts, ends = links.indptr[nodes, None], links.indptr[nodes + 1, None]
        drawn = links.indices[rng.integers(starts, ends, (len(nodes), FANOUT))]
        reached, places = np.unique(np.append(nodes, drawn), return_inverse=True)
        edges = np.stack([places[len(nodes) :], np.arange(len(nodes)).repeat(FANOUT)])
        return reached, torch.tensor(edges), places[: len(nodes)]

    train, check = network.split()
    every_link, best, kept, chosen = tensor(links), -1.0, np.empty(0), 0
    for epoch in range(1, EPOCHS + 1):
        for batch in np.array_split(rng.permutation(train), -(-len(train) // BATCH)):
            near, last_edges, own = sample(batch)
            far, first_edges, inner = sample(near)
            states = embed(far, np.append(batch, check))
            states = functional.dropout(first((states, states[inner]), first_edges).relu())
            optimiser.zero_grad()
            functional.cross_entropy(second((states, states[own]), last_edges), y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            states = first(embed(np.arange(len(y)), check), every_link).relu()
            guesses = second(states, every_link).argmax(dim=1).numpy()
        if (score := np.mean((guesses == network.labels)[check])) <= best:
            break
        best, kept, chosen = score, guesses, epoch
    return kept, f"best after {chosen} of {epoch} epochs"


def run(peer: Callable[[Network], tuple[np.ndarray, str]], path: Path, classes: int) -> str:
    start = time.perf_counter()
    network = read(path)
    reading = time.process_time()
    guesses, note = peer(network)
    wall, cpu = time.perf_counter() - start, time.process_time()
    papers = np.asarray(compute.starts_with(network.names, f"<{EX}paper")) & (network.labels < 0)
    right = numbers(network.names.filter(papers), "paper") % classes == guesses[papers]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{wall:.0f} | {cpu:.0f} | {reading:.0f} | {peak:.2f} | {right.mean():.1%} | {note}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with room for the generated file")
    parser.add_argument("--papers", type=int, default=Library.papers, help="each has 10 links")
    arguments = parser.parse_args()
    library = Library(papers=arguments.papers)
    print("| peer | wall s | CPU s | of which reading | peak GiB | accuracy | chosen |")
    with TemporaryDirectory(dir=arguments.data) as scratch:
        library.write(path := Path(scratch, "library.nt"))
        for peer in (diffusion, graphsage):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                cells = pool.submit(run, peer, path, library.classes).result()
            print(f"| {peer.__name__} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

"""Estimates of work and memory. No clock is read, so one seed always gives one model."""

from dataclasses import dataclass

GIB = 2**30

# Work is counted in billions of simple operations. These are the operations in one step of:
DENSE_PRODUCT = 0.03e-9  # a product of dense matrices, which is vectorised and stays in cache
MIXED_PRODUCT = 0.5e-9  # a sparse matrix times a dense one
SPARSE_PRODUCT = 10e-9  # a product of sparse matrices
CELL = 5e-9  # a pass over the cells of an array


@dataclass
class Budget:
    """What is left of the work, and of the bytes that fitted parts and their scores may hold."""

    work: float
    memory: float

    def spend(self, work: float, memory: float = 0.0) -> bool:
        """Take these amounts if they are there."""
        if work > self.work or memory > self.memory:
            return False
        self.work -= work
        self.memory -= memory
        return True

    def part(self, share: float) -> "Budget":
        return Budget(self.work * share, self.memory * share)

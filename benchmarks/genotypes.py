"""Simulated genotypes, as int8 counts of 0, 1 and 2, and a trait that 50 of them cause."""

from typing import Any, NamedTuple

import numpy as np

CAUSES, BLOCK = 50, 500


def fill_genotypes(x: np.ndarray) -> np.ndarray:
    """Fills x a block at a time, so that it can be a file, and returns the trait."""
    rng, (n, p) = np.random.default_rng(0), x.shape
    frequency = rng.uniform(0.05, 0.5, p)
    carries, doubles = (
        (256 * chance).astype(np.uint8) for chance in (1 - (1 - frequency) ** 2, frequency**2)
    )
    by_columns = x.flags.f_contiguous
    for start in range(0, p if by_columns else n, BLOCK):
        part = slice(start, start + BLOCK)
        rows, columns = (slice(None), part) if by_columns else (part, slice(None))
        block = x[rows, columns]
        noise = np.frombuffer(rng.bytes(block.size), np.uint8)
        noise = noise.reshape(block.shape, order="F" if by_columns else "C")
        np.add(noise < carries[columns], noise < doubles[columns], out=block, dtype=np.int8)
    causes = np.sort(rng.choice(p, min(CAUSES, p), replace=False))
    eta = x[:, causes] @ rng.standard_normal(len(causes))
    return (1.5 * (eta - eta.mean()) / eta.std() + rng.logistic(size=n) > 0).astype(float)


class Genotypes(NamedTuple):
    n: int
    p: int
    family: str = "binomial"

    def build(self) -> tuple[Any, np.ndarray, dict[str, Any]]:
        x = np.empty((self.n, self.p), np.int8, order="F")
        return x, fill_genotypes(x), {"family": self.family}

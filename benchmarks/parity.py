"""How far a result is from R's."""

import numpy as np

from .exchange import Arrays

TOLERANCE = 1e-9


def _gap(value: np.ndarray, reference: np.ndarray) -> float:
    """The largest difference, as a share of the reference's largest entry."""
    return float(np.abs(value - reference).max() / (np.abs(reference).max() or 1.0))


def coefficient_distance(fields: Arrays, reference: Arrays) -> float | None:
    """The gap in beta, over the penalties that both paths reached."""
    if "beta" not in fields:
        return None
    shared = min(fields["beta"].shape[1], reference["beta"].shape[1])
    return _gap(fields["beta"][:, :shared], reference["beta"][:, :shared])


def mismatches(fields: Arrays, reference: Arrays) -> list[str]:
    """Where parity fails. At this tolerance, `npasses` and the chosen penalties must be equal."""
    found = []
    for name, field in fields.items():
        ours, theirs = np.squeeze(field), np.squeeze(reference[name])
        if ours.shape != theirs.shape:
            found.append(f"{name} has shape {ours.shape}, not {theirs.shape}")
        elif not (gap := _gap(ours, theirs)) <= TOLERANCE:  # so that NaN fails too
            found.append(
                f"{name} is off by {gap:.1e}"
                if ours.ndim
                else f"{name} is {ours:g}, not {theirs:g}"
            )
    return found

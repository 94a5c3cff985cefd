"""Named arrays: what a unit of work returns, and what a model's weights are."""

import numpy as np

Arrays = dict[str, np.ndarray]


def with_prefix(prefix: object, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under_prefix(prefix: object, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}

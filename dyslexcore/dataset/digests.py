"""Digests, by which the contents of datasets and tables are known to be the same."""

import hashlib
import json

import pandas as pd

from dyslexcore.dataset.dataset import TABLES, Dataset


def digest_of(dataset: Dataset) -> str:
    # A mark counts only where it is set, so that adding one changes no stored digest.
    about: list[object] = [dataset.units, dataset.language, dataset.simulated]
    if dataset.strict_first_pass:
        about.append("strict")
    if dataset.textless:
        about.append("textless")
    digest = hashlib.sha256(json.dumps(about).encode())
    for table in TABLES:
        if (rows := getattr(dataset, table)) is not None:
            digest.update(table_digest(rows).encode())
    return digest.hexdigest()[:20]


def table_digest(table: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()
    return hashlib.sha256(json.dumps(list(table)).encode() + rows).hexdigest()[:20]

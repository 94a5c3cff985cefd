"""What the Data page shows."""

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.export import csv_bytes, exported_table, for_excel


def table_for_excel(dataset: Dataset, table: str) -> bytes:
    """Return the dataset's `words`, `subjects` or `fixations` as a CSV file."""
    return for_excel(csv_bytes(exported_table(dataset, table)))

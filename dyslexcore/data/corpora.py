"""The corpora that load by name."""

from pathlib import Path

from dyslexcore.data.copco import read_copco
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.etdd70 import read_etdd70
from dyslexcore.errors import InputError, require_choice

RECORDED = {"copco": read_copco, "etdd70": read_etdd70}
CORPORA = ("demo", *RECORDED)


def read_corpus(name: str, folder: Path | None) -> Dataset:
    require_choice("corpus", name, CORPORA)
    if name == "demo":
        from dyslexcore.data.demo import simulate_demo

        return simulate_demo()
    if folder is None:
        raise InputError(f"Give the folder that holds the files of {name} with --from.")
    return RECORDED[name](folder)

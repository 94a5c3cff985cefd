"""Rename and delete what is stored, keeping the links between datasets, snapshots and runs."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from dyslexcore.errors import InputError
from dyslexcore.store import datasets, runs
from dyslexcore.store.workspace import home, named_folder, write_json


def rename_run(name: str, new_name: str) -> None:
    folder, target = runs.RunFolder(name), runs.RunFolder(new_name)
    folder.record()
    with folder.claimed():
        _move(folder.path, target.path, "run")


def rename_dataset(name: str, new_name: str) -> None:
    datasets.describe(name)
    users = [f for f in _folders() if name in (f.settings().dataset, f.settings().pretrain)]
    with ExitStack() as held:
        for folder in users:
            held.enter_context(folder.claimed())
        _move(named_folder("dataset", name), named_folder("dataset", new_name), "dataset")
        for folder in users:
            record = folder.record()
            settings = record["settings"]
            settings |= {key: new_name for key in ("dataset", "pretrain") if settings[key] == name}
            write_json(folder.path / "run.json", record)


def delete_run(name: str) -> None:
    folder = runs.RunFolder(name)
    settings = folder.settings()
    with folder.claimed():
        (folder.path / "run.json").unlink()
        shutil.rmtree(folder.path)
    _prune({settings.dataset_digest, settings.pretrain_digest})


def delete_dataset(name: str, with_runs: bool) -> list[str]:
    """Returns the runs that remain. They keep the data that they were trained on."""
    digests = datasets.digests(name)
    own = [folder.name for folder in _folders() if folder.settings().dataset == name]
    for run in own if with_runs else []:
        delete_run(run)
    folder = named_folder("dataset", name)
    (folder / "dataset.json").unlink()
    if with_runs or not own:  # notes on subjects stay for as long as a run shows them
        shutil.rmtree(folder)
    _prune({*digests})
    return [] if with_runs else own


def _folders() -> list[runs.RunFolder]:
    return list(map(runs.RunFolder, runs.names()))


def _move(path: Path, target: Path, kind: str) -> None:
    if target.exists():
        raise InputError(
            "The name '{name}' is taken by a {what}. Choose another.",
            kind="name_taken",
            name=target.name,
            what=kind,
        )
    path.rename(target)


def _prune(digests: set[str | None]) -> None:
    needed = {digest for name in datasets.names() for digest in datasets.digests(name)}
    for settings in (folder.settings() for folder in _folders()):
        needed |= {settings.dataset_digest, settings.pretrain_digest or ""}
    for digest in filter(None, digests - needed):
        shutil.rmtree(home() / "snapshots" / digest, ignore_errors=True)

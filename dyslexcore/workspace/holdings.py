"""Everything in the workspace that holds a subject, and what a withdrawal does with each."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from dyslexcore.dataset import withdrawal
from dyslexcore.dataset.dataset import Dataset, id_digest, study_of
from dyslexcore.dataset.withdrawal import rows_of
from dyslexcore.errors import InputError, require_choice
from dyslexcore.quality.same_child import is_same_child
from dyslexcore.workspace import datasets, histories, model_files, runs, snapshots
from dyslexcore.workspace.cache import scores_folder
from dyslexcore.workspace.files import fault_of, home, read_json, read_table
from dyslexcore.workspace.names import named_folder
from dyslexcore.workspace.runs import RunFolder

DELETED, REWRITTEN, LEFT = "deleted", "kept without them", "left alone"


@dataclass(frozen=True)
class Holding:
    kind: str
    name: str
    action: str
    reason: str = ""
    path: Path | None = None


@dataclass
class Search:
    """`owners` has the names and ids of the datasets that each snapshot belongs or belonged to."""

    subject: str
    owners: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    theirs: dict[str, Dataset] = field(default_factory=dict)
    namesakes: dict[str, Dataset] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)

    def ids(self) -> set[str]:
        return {own for digest in self.theirs for _, own in self.owners.get(digest, ())}

    def names(self, digest: str) -> str:
        return ", ".join(sorted({name for name, _ in self.owners.get(digest, ())})) or "no dataset"


def search_for(name: str, subject: str) -> Search:
    """The same id is the same person within a study, and elsewhere if the recordings agree."""
    search = Search(subject)
    for owner, digest in _versions():
        search.owners.setdefault(digest, set()).add(owner)
    everyone = set().union(*search.owners.values())
    if datasets.exists(name) or name not in dict(everyone):
        own = {datasets.describe(name)["id"]}
    else:
        own = {one for called, one in everyone if called == name}
    studies, known = set(map(study_of, own)), set()
    for folder in sorted(home().glob("snapshots/*")):
        ids = {one for _, one in search.owners.get(folder.name, ())}
        subjects = _subjects_in(folder)
        known |= set(subjects["subject"]) if ids & own else set()
        if len(rows_of(subjects, subject)):
            is_ours = bool(studies & set(map(study_of, ids)))
            found = search.theirs if is_ours else search.namesakes
            try:
                found[folder.name] = _only(snapshots.load(folder.name), subject)
            except InputError:
                search.damaged.append(folder.name)
    if not search.theirs:
        require_choice("subject", subject, sorted(known))
    while matches := [d for d, one in search.namesakes.items() if _is_among(one, search.theirs)]:
        search.theirs |= {digest: search.namesakes.pop(digest) for digest in matches}
    return search


def _versions() -> Iterator[tuple[tuple[str, str], str]]:
    for pointer in datasets.pointers():
        for digest in datasets.digests_in(pointer):
            yield (pointer["name"], pointer["id"]), digest
    for folder in runs.readable():
        for role, (own, digest) in folder.data().items():
            yield (folder.record()["settings"][role], own), digest


def _subjects_in(snapshot: Path) -> pd.DataFrame:
    """From whichever table can still be read."""
    for table in ("subjects", "words", "fixations"):
        with suppress(InputError):
            return read_table(snapshot / f"{table}.parquet")[["subject"]]
    return pd.DataFrame({"subject": []})


def _only(dataset: Dataset, subject: str) -> Dataset:
    words = rows_of(dataset.words, subject)
    return dataclasses.replace(dataset, words=words, fixations=None, boxes=None)


def _is_among(one: Dataset, theirs: dict[str, Dataset]) -> bool:
    return any(is_same_child(one.words, other.words, one.measures) for other in theirs.values())


def holdings(search: Search) -> list[Holding]:
    found = [*_data(search), *_runs(search), *_models(search), *_notes(search), *_caches(search)]
    return sorted(found, key=lambda one: one.action == LEFT)


def _data(search: Search) -> Iterator[Holding]:
    for pointer in datasets.pointers():
        name, now = pointer["name"], search.theirs.get(pointer["digest"])
        if now is not None and len(now.subjects) == 1:
            path = named_folder("dataset", name)
            yield Holding("dataset", name, DELETED, "they are its only subject", path)
        elif now is not None:
            yield Holding("dataset", name, REWRITTEN)
        elif pointer["digest"] in search.namesakes:
            yield Holding("dataset", name, LEFT, "it has this id, but other recordings")
    for name in datasets.names():
        if fault_of(datasets.describe, name):
            yield Holding("dataset", name, LEFT, "its record cannot be read")
    for digest in search.damaged:
        reason = f"it has this id, but is damaged: delete {search.names(digest)} and its runs"
        yield Holding("snapshot", digest, LEFT, reason)
    for digest, dataset in search.theirs.items():
        action = REWRITTEN if len(dataset.subjects) > 1 and digest in search.owners else DELETED
        reason = f"a version of {search.names(digest)}"
        yield Holding("snapshot", digest, action, reason, snapshots.folder_of(digest))


def _runs(search: Search) -> Iterator[Holding]:
    for name in runs.names():
        folder = RunFolder(name)
        data = {} if fault_of(folder.record) else folder.data()
        roles = [role for role, (_, digest) in data.items() if digest in search.theirs]
        if data and not roles:
            continue
        if "pretrain" in roles:
            yield Holding("run", name, DELETED, "it was pre-trained on them", folder.path)
        elif _has_rows(folder, search.subject):
            yield Holding("run", name, DELETED, "it was trained or tested on them", folder.path)
        elif roles and (folder.fault() or not folder.record()["finished"]):
            yield Holding("run", name, DELETED, "it is not complete", folder.path)
        elif roles:
            yield Holding("run", name, REWRITTEN, "it never used them")


def _has_rows(folder: RunFolder, subject: str) -> bool:
    for path in folder.path.glob("*.parquet"):
        with suppress(InputError):
            if "subject" in (table := read_table(path)) and len(rows_of(table, subject)):
                return True
    return False


def _models(search: Search) -> Iterator[Holding]:
    for name in model_files.names():
        if model_files.fault(name):
            yield Holding("model file", name, LEFT, "it cannot be read")
            continue
        model = model_files.read(path := model_files.path_of(name))
        settings, training = model.settings, model.training
        has_id = id_digest(search.subject) in training["ids"]
        is_ours = settings.dataset_digest in search.theirs or settings.dataset_id in search.ids()
        was_seen = (has_id and is_ours) or any(
            model.trained_on(one.words) for one in search.theirs.values()
        )
        if was_seen or settings.pretrain_digest in search.theirs:
            yield Holding("model file", name, DELETED, "it was trained on them", path)
        elif has_id:
            yield Holding("model file", name, LEFT, "it has this id, but other recordings")


def _notes(search: Search) -> Iterator[Holding]:
    spellings = {one.words["subject"].iloc[0] for one in search.theirs.values()}
    owners = {owner for digest in search.theirs for owner in search.owners.get(digest, ())}
    for name, own in sorted(owners):
        for path in (histories.subject_note_path(own, subject) for subject in spellings):
            if path.exists():
                yield Holding("note", name, DELETED, "your note on them", path)


def _caches(search: Search) -> Iterator[Holding]:
    """Language models' outputs are not among them: they are made from the texts alone."""
    for digest in search.theirs:
        if (path := scores_folder(digest)).exists():
            yield Holding("cache", f"scores of {search.names(digest)}", DELETED, "", path)
    for name in {name for d in search.theirs for name, _ in search.owners.get(d, ())}:
        if name in {path.name for path in home().glob("downloads/*")}:
            yield Holding(
                "cache", f"the download of {name}", DELETED, "", home() / "downloads" / name
            )
    pattern = withdrawal.mention(search.subject)
    for folder in sorted(home().glob("uploads/*")):
        yield Holding("cache", "an uploaded table of folds", DELETED, "it may list them", folder)
    for state in sorted(home().glob("jobs/*/state.json")):
        if not fault_of(read_json, state, ["status"]) and read_json(state)["status"] == "failed":
            texts = (path.read_text("utf-8", "replace") for path in state.parent.glob("*.*"))
            if any(map(pattern.search, texts)):
                yield Holding("cache", "a failed job's log", DELETED, "it names them", state.parent)

"""Find everything in the workspace that holds a subject, and remove them from it as one change.

A snapshot holds the tables of one version of a dataset, and is stored under their hash, its
digest. A study is a dataset with the copies made from it; their ids start alike. Within a study,
a subject's id always means the same person. In another study, the recordings must match too.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from dyslexcore.dataset.dataset import Dataset, id_digest, study_of
from dyslexcore.dataset.withdrawal import mention, rows_of, without_mentions, without_subject
from dyslexcore.errors import InputError, require_choice
from dyslexcore.quality.same_child import is_same_child
from dyslexcore.workspace import datasets, histories, model_files, runs, snapshots
from dyslexcore.workspace.cache import scores_folder
from dyslexcore.workspace.files import fault_of, home, read_json, read_table
from dyslexcore.workspace.names import named_folder
from dyslexcore.workspace.rename_and_delete import all_claimed
from dyslexcore.workspace.runs import RunFolder
from dyslexcore.workspace.transactions import Change, changing, locked

DELETED, REWRITTEN, LEFT = "deleted", "kept without them", "left alone"


@dataclass(frozen=True)
class Item:
    """Something that holds the subject, and what a withdrawal does with it."""

    kind: str
    name: str
    action: str
    reason: str = ""
    path: Path | None = None


@dataclass
class Search:
    """Where a subject was found. Every key is a snapshot's digest.

    Attributes:
        owners: The names and ids of the datasets that a snapshot belongs or belonged to.
        containing: The snapshots that have this person. Each is cut down to this person's rows
            of the word table, but keeps its whole table of subjects.
        namesakes: Those that have someone else under the same id, cut down in the same way.
        damaged: Those that have the id, but cannot be read whole.
    """

    subject: str
    owners: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    containing: dict[str, Dataset] = field(default_factory=dict)
    namesakes: dict[str, Dataset] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)

    def ids(self) -> set[str]:
        return {key for digest in self.containing for _, key in self.owners.get(digest, ())}

    def names(self, digest: str) -> str:
        return ", ".join(sorted({name for name, _ in self.owners.get(digest, ())})) or "no dataset"


def withdraw(name: str, subject: str, dry_run: bool) -> list[Item]:
    """Remove a subject of the dataset `name` from everything, and return what held them."""
    with locked():
        search = _search(name, subject)
        finders = (_data, _runs, _models, _notes, _caches)
        found = [item for finder in finders for item in finder(search)]
        found.sort(key=lambda item: item.action == LEFT)
        if dry_run:
            return found
        run_items = [item for item in found if item.kind == "run"]
        with all_claimed(run.name for run in run_items), changing() as change:
            for path in filter(None, (item.path for item in found)):
                change.remove(path)
            _clear_histories(change, search)
            for folder in (RunFolder(run.name) for run in run_items if run.action == REWRITTEN):
                # The dataset's name is left empty, since no snapshot or history is filed by name.
                if remaining := _store_without_subject(
                    change, search, "", *folder.data()["dataset"]
                ):
                    folder.amend(change, dataset_digest=remaining.digest)
            _rewrite_datasets(change, search)
    return found


def _search(name: str, subject: str) -> Search:
    """Find a subject's snapshots: by id in the study of `name`, elsewhere by id and recordings."""
    search = Search(subject)
    for owner, digest in _snapshots_in_use():
        search.owners.setdefault(digest, set()).add(owner)
    names_and_ids = set().union(*search.owners.values())
    # A deleted dataset is still known through its runs. `describe` refuses a name that is unknown.
    if datasets.exists(name) or name not in dict(names_and_ids):
        own_ids = {datasets.describe(name)["id"]}
    else:
        own_ids = {dataset_id for called, dataset_id in names_and_ids if called == name}
    studies, own_subjects = set(map(study_of, own_ids)), set()
    for folder in sorted(home().glob("snapshots/*")):
        ids = {dataset_id for _, dataset_id in search.owners.get(folder.name, ())}
        subjects = _subjects_in(folder)
        if ids & own_ids:
            own_subjects |= set(subjects["subject"])
        if len(rows_of(subjects, subject)):
            is_ours = bool(studies & set(map(study_of, ids)))
            found = search.containing if is_ours else search.namesakes
            try:
                found[folder.name] = _cut_down_to(snapshots.load(folder.name), subject)
            except InputError:
                search.damaged.append(folder.name)
    if not search.containing:
        require_choice("subject", subject, sorted(own_subjects))
    # Repeated, since a snapshot that matches may bring recordings by which another one matches.
    while matches := [d for d, other in search.namesakes.items() if _is_same_child(other, search)]:
        search.containing |= {digest: search.namesakes.pop(digest) for digest in matches}
    return search


def _snapshots_in_use() -> Iterator[tuple[tuple[str, str], str]]:
    """Yield ((dataset name, dataset id), digest) for each snapshot that a dataset or run uses."""
    for pointer in datasets.pointers():
        for digest in datasets.digests_in(pointer):
            yield (pointer["name"], pointer["id"]), digest
    for folder in runs.readable():
        for role, (dataset_id, digest) in folder.data().items():
            yield (folder.record()["settings"][role], dataset_id), digest


def _subjects_in(snapshot: Path) -> pd.DataFrame:
    """Return a snapshot's subjects, from whichever table can still be read."""
    for table in ("subjects", "words", "fixations"):
        with suppress(InputError):
            return read_table(snapshot / f"{table}.parquet")[["subject"]]
    return pd.DataFrame({"subject": []})


def _cut_down_to(dataset: Dataset, subject: str) -> Dataset:
    words = rows_of(dataset.words, subject)
    return dataclasses.replace(dataset, words=words, fixations=None, boxes=None)


def _is_same_child(version: Dataset, search: Search) -> bool:
    return any(
        is_same_child(version.words, other.words, version.measures)
        for other in search.containing.values()
    )


def _data(search: Search) -> Iterator[Item]:
    """Yield the datasets and snapshots. A pointer is the record of a dataset's id and digests."""
    for pointer in datasets.pointers():
        name, present = pointer["name"], search.containing.get(pointer["digest"])
        if present is not None and len(present.subjects) == 1:
            path = named_folder("dataset", name)
            yield Item("dataset", name, DELETED, "they are its only subject", path)
        elif present is not None:
            yield Item("dataset", name, REWRITTEN)
        elif pointer["digest"] in search.namesakes:
            yield Item("dataset", name, LEFT, "it has this id, but other recordings")
    for name in datasets.names():
        if fault_of(datasets.describe, name):
            yield Item("dataset", name, LEFT, "its record cannot be read")
    for digest in search.damaged:
        reason = f"it has this id, but is damaged: delete {search.names(digest)} and its runs"
        yield Item("snapshot", digest, LEFT, reason)
    for digest, dataset in search.containing.items():
        action = REWRITTEN if len(dataset.subjects) > 1 and digest in search.owners else DELETED
        reason = f"a version of {search.names(digest)}"
        yield Item("snapshot", digest, action, reason, snapshots.folder_of(digest))


def _runs(search: Search) -> Iterator[Item]:
    for name in runs.names():
        folder = RunFolder(name)
        data = {} if fault_of(folder.record) else folder.data()
        roles = [role for role, (_, digest) in data.items() if digest in search.containing]
        if data and not roles:
            continue
        if "pretrain" in roles:
            yield Item("run", name, DELETED, "it was pre-trained on them", folder.path)
        elif _has_rows(folder, search.subject):
            yield Item("run", name, DELETED, "it was trained or tested on them", folder.path)
        elif roles and (folder.fault() or not folder.record()["finished"]):
            yield Item("run", name, DELETED, "it is not complete", folder.path)
        elif roles:
            yield Item("run", name, REWRITTEN, "it never used them")


def _has_rows(folder: RunFolder, subject: str) -> bool:
    for path in folder.path.glob("*.parquet"):
        with suppress(InputError):
            if "subject" in (table := read_table(path)) and len(rows_of(table, subject)):
                return True
    return False


def _models(search: Search) -> Iterator[Item]:
    for name in model_files.names():
        if model_files.fault(name):
            yield Item("model file", name, LEFT, "it cannot be read")
            continue
        model = model_files.read(path := model_files.path_of(name))
        settings, training = model.settings, model.training
        has_id = id_digest(search.subject) in training["ids"]
        is_ours = (
            settings.dataset_digest in search.containing or settings.dataset_id in search.ids()
        )
        was_seen = (has_id and is_ours) or any(
            model.trained_on(version.words) for version in search.containing.values()
        )
        if was_seen or settings.pretrain_digest in search.containing:
            yield Item("model file", name, DELETED, "it was trained on them", path)
        elif has_id:
            yield Item("model file", name, LEFT, "it has this id, but other recordings")


def _notes(search: Search) -> Iterator[Item]:
    # A note is filed under the exact id, whose capitals may differ between snapshots.
    spellings = {version.words["subject"].iloc[0] for version in search.containing.values()}
    owners = {owner for digest in search.containing for owner in search.owners.get(digest, ())}
    for name, dataset_id in sorted(owners):
        for path in (histories.subject_note_path(dataset_id, subject) for subject in spellings):
            if path.exists():
                yield Item("note", name, DELETED, "your note on them", path)


def _caches(search: Search) -> Iterator[Item]:
    """Yield scores, downloads, uploads and logs. Language models' outputs hold only texts."""
    for digest in search.containing:
        if (path := scores_folder(digest)).exists():
            yield Item("cache", f"scores of {search.names(digest)}", DELETED, "", path)
    for name in {name for d in search.containing for name, _ in search.owners.get(d, ())}:
        if name in {path.name for path in home().glob("downloads/*")}:
            yield Item("cache", f"the download of {name}", DELETED, "", home() / "downloads" / name)
    pattern = mention(search.subject)
    for folder in sorted(home().glob("uploads/*")):
        yield Item("cache", "an uploaded table of folds", DELETED, "it may list them", folder)
    for state in sorted(home().glob("jobs/*/state.json")):
        if not fault_of(read_json, state, ["status"]) and read_json(state)["status"] == "failed":
            texts = (path.read_text("utf-8", "replace") for path in state.parent.glob("*.*"))
            if any(map(pattern.search, texts)):
                yield Item("cache", "a failed job's log", DELETED, "it names them", state.parent)


def _clear_histories(change: Change, search: Search) -> None:
    """Delete the histories of versions with the subject. Blank their id in the study's others."""
    studies = set(map(study_of, search.ids()))
    for digest, owners in search.owners.items():
        for name, dataset_id in owners:
            if digest in search.containing:
                change.remove(histories.path_of(dataset_id, digest))
            elif study_of(dataset_id) in studies:
                with suppress(InputError):
                    version = datasets.load_version(name, dataset_id, digest)
                    histories.write(change, without_mentions(version, search.subject))


def _rewrite_datasets(change: Change, search: Search) -> None:
    """Replace each version of a dataset that has the subject by one without them."""
    for pointer in datasets.pointers():
        if not (with_subject := datasets.digests_in(pointer) & search.containing.keys()):
            continue
        owner = (pointer["name"], pointer["id"])
        digests = datasets.digests_in(pointer) - with_subject
        for digest in with_subject - {pointer["digest"]}:
            if remaining := _store_without_subject(change, search, *owner, digest):
                digests.add(remaining.digest)
        if pointer["digest"] not in with_subject:
            datasets.amend(change, pointer, earlier=sorted(digests - {pointer["digest"]}))
        elif remaining := _store_without_subject(change, search, *owner, pointer["digest"]):
            datasets.point_at(change, remaining, digests)


def _store_without_subject(
    change: Change, search: Search, name: str, dataset_id: str, digest: str
) -> Dataset | None:
    """Store that version without the subject and return it, or None if nobody is left."""
    if remaining := without_subject(
        datasets.load_version(name, dataset_id, digest), search.subject
    ):
        stored = snapshots.add(change, remaining)
        remaining = dataclasses.replace(remaining, name=name, id=dataset_id, digest=stored)
        histories.write(change, remaining)
    return remaining

"""Remove a subject from everything that holds them, as one change."""

import dataclasses
from contextlib import suppress

from dyslexcore.dataset.dataset import Dataset, study_of
from dyslexcore.dataset.withdrawal import without_mentions, without_subject
from dyslexcore.errors import InputError
from dyslexcore.workspace import datasets, histories, snapshots
from dyslexcore.workspace.changes import Change, changing, locked
from dyslexcore.workspace.holdings import REWRITTEN, Holding, Search, holdings, search_for
from dyslexcore.workspace.runs import RunFolder
from dyslexcore.workspace.upkeep import all_claimed


def withdraw(name: str, subject: str, dry_run: bool) -> list[Holding]:
    with locked():
        found = holdings(search := search_for(name, subject))
        if dry_run:
            return found
        runs = [one for one in found if one.kind == "run"]
        with all_claimed(run.name for run in runs), changing() as change:
            for path in filter(None, (one.path for one in found)):
                change.remove(path)
            _clear_histories(change, search)
            for folder in (RunFolder(run.name) for run in runs if run.action == REWRITTEN):
                if rest := _successor(change, search, "", *folder.data()["dataset"]):
                    folder.amend(change, dataset_digest=rest.digest)
            _rewrite_datasets(change, search)
    return found


def _clear_histories(change: Change, search: Search) -> None:
    """A version that no longer has the subject may still say that it left them out."""
    studies = set(map(study_of, search.ids()))
    for digest, owners in search.owners.items():
        for name, own in owners:
            if digest in search.theirs:
                change.remove(histories.path_of(own, digest))
            elif study_of(own) in studies:
                with suppress(InputError):
                    version = datasets.load_version(name, own, digest)
                    histories.write(change, without_mentions(version, search.subject))


def _rewrite_datasets(change: Change, search: Search) -> None:
    for pointer in datasets.pointers():
        if not (held := datasets.digests_in(pointer) & search.theirs.keys()):
            continue
        own, digests = (pointer["name"], pointer["id"]), datasets.digests_in(pointer) - held
        for digest in held - {pointer["digest"]}:
            if rest := _successor(change, search, *own, digest):
                digests.add(rest.digest)
        if pointer["digest"] not in held:
            datasets.amend(change, pointer, earlier=sorted(digests - {pointer["digest"]}))
        elif rest := _successor(change, search, *own, pointer["digest"]):
            datasets.point_at(change, rest, digests)


def _successor(
    change: Change, search: Search, name: str, dataset_id: str, digest: str
) -> Dataset | None:
    """Stores that version without the subject."""
    if rest := without_subject(datasets.load_version(name, dataset_id, digest), search.subject):
        stored = snapshots.add(change, rest)
        rest = dataclasses.replace(rest, name=name, id=dataset_id, digest=stored)
        histories.write(change, rest)
    return rest

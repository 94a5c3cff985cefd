"""Folds by subject: drawn from a seed, or given as a table of `fold,subject,role[,trial]`."""

import hashlib
from contextlib import suppress

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.errors import InputError
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.files import Source
from dyslexcore.importing.tables.table import read_table
from dyslexcore.messages import Option
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.sequences import Sequences
from dyslexcore.quality.same_child import Duplicates, duplicates_among, spelled_out

ROLES = ("train", "validation", "test")
FEWEST_FOLDS, USUAL_FOLDS = 3, 10


def usual_folds(dataset: Dataset) -> int:
    """Return ten, or as many as the smaller group allows, since each fold needs both groups."""
    smaller_group = min(int(dataset.subjects["label"].isin([label]).sum()) for label in GROUP_NAMES)
    return smaller_group if FEWEST_FOLDS <= smaller_group < USUAL_FOLDS else USUAL_FOLDS


def draw_assignment(sequences: Sequences, count: int, seed: int, repeats: int = 1) -> pd.DataFrame:
    """Stratified folds. Each is tested once, and stops the training for the fold before it.

    Repeat r has the folds of the seed `seed + r`, numbered on from the repeat before. Ids with
    the same recordings are dealt as one subject.
    """
    if count < FEWEST_FOLDS:
        raise InputError(
            "Use at least 3 folds: one to test, one to stop training, one to train.",
            kind="too_few_folds",
        )
    deal = _deal_by_label if sequences.targets is None else _deal_for_regression
    rows = [
        (
            repeat * count + number,
            subject,
            {0: "test", 1: "validation"}.get((own - number) % count, "train"),
        )
        for repeat in range(repeats)
        for homes in [deal(sequences, count, (seed + repeat) % 2**32)]
        for number in range(count)
        for subject, own in homes.items()
    ]
    return pd.DataFrame(rows, columns=["fold", "subject", "role"])


def _deal_for_regression(sequences: Sequences, count: int, seed: int) -> pd.Series:
    """The classifiers' folds where labels allow them; other subjects are dealt at random."""
    known = pd.Series(sequences.targets).groupby(sequences.keys["subject"]).first().dropna().index
    leaders = _leaders(sequences, known)
    known = pd.Index(leaders.unique())
    if len(known) < 2 * count:
        raise InputError(
            "Too few subjects for {count} folds: {known} have the number to predict, and "
            "each fold needs two. Use fewer {folds}.",
            kind="too_few_subjects",
            count=count,
            known=len(known),
            folds=Option("folds"),
        )
    homes = pd.Series(np.random.default_rng(seed).permutation(len(known)) % count, known)
    with suppress(InputError):
        homes.update(_deal_by_label(sequences, count, seed))
    if homes.nunique() < count:
        raise InputError(
            "A fold has no subject with the number to predict. Use fewer {folds}.",
            kind="too_few_subjects",
            folds=Option("folds"),
        )
    return leaders.map(homes)


def _deal_by_label(sequences: Sequences, count: int, seed: int) -> pd.Series:
    labels = _subject_labels(sequences)
    leaders = _leaders(sequences, labels.index)
    labels = labels[leaders.unique()]
    sizes = [int((labels == label).sum()) for label in (1, 0)]
    if min(sizes) < count:
        remedy = (
            "Use {folds} or fewer."
            if min(sizes) >= FEWEST_FOLDS
            else f"Training needs at least {FEWEST_FOLDS} labelled subjects in each group. Add "
            f"labels or subjects, or score these with a trained model."
        )
        if len(labels) < len(leaders):
            remedy += " Ids with the same recordings count once: {subjects}."
        raise InputError(
            "Too few subjects for {count} folds: {dyslexia} with dyslexia and {controls} "
            "controls, and each fold needs one of each. " + remedy,
            kind="too_few_subjects",
            count=count,
            dyslexia=sizes[0],
            controls=sizes[1],
            folds=Option("folds", min(sizes)),
            subjects=spelled_out(duplicates_among(sequences.twins, leaders.index)),
        )
    home = np.empty(len(labels), int)
    splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
    for number, (_, test) in enumerate(splitter.split(labels, labels)):
        home[test] = number
    return leaders.map(pd.Series(home, labels.index))


def _leaders(sequences: Sequences, subjects: pd.Index) -> pd.Series:
    """For each of these subjects, the first of them who has the same recordings."""
    first = {
        twin: group[0] for group in duplicates_among(sequences.twins, subjects) for twin in group
    }
    return pd.Series([first.get(subject, subject) for subject in subjects], subjects)


def parted_twins(assignment: pd.DataFrame, twins: Duplicates) -> Duplicates:
    """The sets of ids that have two roles in some fold."""
    numbers = {subject: number for number, group in enumerate(twins) for subject in group}
    rows = assignment.assign(twins=assignment["subject"].map(numbers))
    most_roles = rows.groupby(["twins", "fold"])["role"].nunique().groupby("twins").max()
    return tuple(twins[int(number)] for number in most_roles.index[most_roles > 1])


def read_assignment(source: Source, sequences: Sequences, words: pd.DataFrame) -> pd.DataFrame:
    table = read_table(source, ["fold", "subject", "role", "trial"])
    headers = {name: table.require(name) for name in ("fold", "subject", "role")}
    given = pd.DataFrame(
        {
            "fold": cells.whole_numbers(table, headers["fold"]),
            "subject": cells.ids(table, headers["subject"]),
            "role": table.cells[headers["role"]].str.lower(),
        }
    )
    table.refuse(
        headers["role"],
        ~given["role"].isin(ROLES),
        "is no role. Use {roles}.",
        kind="unknown_role",
        roles=ROLES,
    )
    if trial := table.find("trial"):
        given["trial"] = cells.ids(table, trial)
        unknown = ~given["trial"].isin(words["trial"].unique())
        table.refuse(
            trial,
            unknown,
            "is no trial of this dataset. Correct or remove it.",
            kind="unknown_trial",
        )
    labelled = words.loc[
        words["label"].notna() | (sequences.targets is not None), "subject"
    ].unique()
    table.refuse(
        headers["subject"],
        ~given["subject"].isin(labelled),
        "is no labelled subject of this dataset. Correct or remove it.",
        kind="unknown_subject",
    )
    table.refuse(
        headers["subject"],
        given["role"] != given.groupby(["fold", "subject"])["role"].transform("first"),
        "has two roles in one fold. A subject must never be on both sides of a split.",
        kind="subject_on_both_sides",
    )
    if parted := parted_twins(given, sequences.twins):
        raise InputError(
            "{table} puts ids with the same recordings on both sides of a split: {subjects}. Give "
            "them the same role in each fold, or keep one id of each.",
            kind="duplicates_parted",
            table=table.name,
            subjects=spelled_out(parted),
        )
    given = given.drop_duplicates().sort_values(list(given), ignore_index=True)
    for number, rows in given.groupby("fold"):
        _require_usable(f"{table.name}, fold {number}", rows, sequences)
    return given


def build_folds(
    sequences: Sequences, assignment: pd.DataFrame, *, drawn: bool, repeats: int = 1
) -> list[Fold]:
    """Drawn folds validate on each other fold in turn; given ones on their own validation set."""
    roles = {int(number): _by_role(sequences, rows) for number, rows in assignment.groupby("fold")}
    trials = (sequences.keys["subject"] + "\t" + sequences.keys["trial"]).to_numpy()
    count, folds = len(roles) // repeats, []
    for number, chosen in roles.items():
        repeat, own = divmod(number, count) if drawn else (0, number)
        rest = np.union1d(chosen["train"], chosen["validation"])
        validation = chosen["validation"] if len(chosen["validation"]) else _spare(sequences, rest)
        others = [repeat * count + other for other in _in_rounds(own, count)] if drawn else []
        inner = [_split(trials, rest, roles[other]["test"]) for other in others]
        final = _split(trials, rest, validation)
        folds.append(Fold(number, chosen["test"], final, tuple(inner or [final]), repeat))
    return folds


def _by_role(sequences: Sequences, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Lost data may be tested, but teaches nothing."""
    chosen = {role: _select(sequences, rows[rows["role"] == role]) for role in ROLES}
    if sequences.targets is not None:
        chosen = {role: own[~np.isnan(sequences.targets[own])] for role, own in chosen.items()}
    return {
        role: own if role == "test" else own[~sequences.lost[own]] for role, own in chosen.items()
    }


def _in_rounds(number: int, count: int) -> list[int]:
    """The other folds in tournament order: partners meet in one round, and share a training."""
    circle = count if count % 2 else count - 1

    def round_of(other: int) -> int:
        low, high = sorted((number, other))
        return (low + (low if high == circle else high)) % circle

    return sorted(set(range(count)) - {number}, key=round_of)


def _subject_labels(sequences: Sequences) -> pd.Series:
    labels = pd.Series(sequences.labels).groupby(sequences.keys["subject"]).first()
    return labels.dropna().astype(int)


def _select(sequences: Sequences, rows: pd.DataFrame) -> np.ndarray:
    key = [name for name in ("subject", "trial") if name in rows]
    return np.sort(sequences.keys.reset_index().merge(rows[key], on=key)["index"].to_numpy())


def _split(trials: np.ndarray, rest: np.ndarray, validation: np.ndarray) -> Split:
    """`trials` names each sequence's subject and trial."""
    train = np.setdiff1d(rest, validation)
    text = "\n".join(dict.fromkeys(trials[train]))
    return Split(train, validation, int(hashlib.sha256(text.encode()).hexdigest()[:15], 16))


def _spare(sequences: Sequences, train: np.ndarray) -> np.ndarray:
    """Every ninth training subject of each group, where no validation set was given."""
    subjects, labels = sequences.subjects[train], sequences.labels[train]
    ids = sequences.keys["subject"].iloc[train]
    leaders = ids.map(_leaders(sequences, pd.Index(ids.unique()))).to_numpy()
    subjects, labels = (
        pd.Series(own).groupby(leaders).transform("first").to_numpy() for own in (subjects, labels)
    )
    spared = np.concatenate([np.unique(subjects[labels == label])[::9] for label in (0, 1)])
    return train[np.isin(subjects, spared)]


def training_subjects_lacking(rows: pd.DataFrame, sequences: Sequences) -> str | None:
    """The group that is too small to train on in this fold; in a regression, `all`."""
    train = _by_role(sequences, rows)["train"]
    ids = sequences.keys["subject"].iloc[train]
    leaders = _leaders(sequences, pd.Index(ids.unique()))
    is_leader = ids.isin(leaders).to_numpy()
    if sequences.targets is not None:
        return "all" if leaders.nunique() < 4 else None
    for label, group in GROUP_NAMES.items():
        if ids[is_leader & (sequences.labels[train] == label)].nunique() < 2:
            return group
    return None


def _require_usable(where: str, rows: pd.DataFrame, sequences: Sequences) -> None:
    if not len(_by_role(sequences, rows)["test"]):
        raise InputError(
            "{where} has no test subject with data. Give it one.", kind="unusable_fold", where=where
        )
    if not (group := training_subjects_lacking(rows, sequences)):
        return
    if sequences.targets is not None:
        raise InputError(
            "{where} needs four training subjects with the number to predict.",
            kind="unusable_fold",
            where=where,
        )
    raise InputError(
        "{where} needs at least two training subjects in the group {group}.",
        kind="unusable_fold",
        where=where,
        group=group,
    )


def folds_digest(assignment: pd.DataFrame, subjects: pd.DataFrame, target: str | None) -> str:
    """Of who is tested in which fold, who is trained on, and the truth about each of them."""
    truth = subjects.set_index("subject")[target or "label"].astype(float)
    rows = assignment.assign(
        role=assignment["role"] == "test", truth=assignment["subject"].map(truth)
    )
    lines = sorted(rows[sorted(rows)].to_csv(index=False, header=False).splitlines())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:20]

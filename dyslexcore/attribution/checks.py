"""Check whether a run's word attributions can be trusted and word the result."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression

from dyslexcore.attribution.baselines import (
    BASELINES,
    DEFAULT,
    stored_as,
)
from dyslexcore.attribution.explaining import explain_run, peers_by_fold, require_words
from dyslexcore.attribution.words import sentence_totals
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import FIXATION_TIMES, WORD_KEY
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.results import Run
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Method
from dyslexcore.models.norms.peers import with_peers, with_texts
from dyslexcore.models.probe import Probe
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter

SENTENCES_CHECKED = 100  # in each fold
FOLDS_TRAINED_AGAIN = 2
TRAINING_COST = 10  # of a fold that is trained again, against one that is not
DELETED_SHARE, RANDOM_DELETIONS = 0.2, 10
LEAST_CONVERGED, LEAST_SEED_AGREEMENT, MOST_RANDOM_AGREEMENT, MOST_EXPLAINED = 0.99, 0.7, 0.5, 0.5
# What each check says when it passes, and when it fails.
VERDICTS = {
    "completeness": (
        "The attributions add up to the model's output.",
        "Too many attributions miss the model's output.",
    ),
    "deletion": (
        "The top words do drive the score.",
        "The top words matter no more than random ones.",
    ),
    "seeds": (
        "Another seed picks much the same words.",
        "Another seed picks other words: trust averages, not single words.",
    ),
    "random weights": (
        "The attributions depend on what was learned.",
        "An untrained model gives similar attributions.",
    ),
    "length and time": (
        "They show more than long or slowly read words.",
        "They mostly mark long or slowly read words.",
    ),
}


def check_run(run: Run, baseline: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    """Return `check, value, passed, verdict, evidence`. It is computed once, and stored."""
    require_words(run)
    require_choice("baseline", baseline, BASELINES)
    if run.storage.has_table(name := stored_as("checks", baseline)):
        return run.storage.table(name)
    words = explain_run(run, None, baseline, machine, report)
    plan, inputs = runner.rebuild(run, report)
    models, dataset, seed = run.storage.models(), run.dataset_as_read, run.settings.seed
    sequences = with_texts(inputs, dataset)
    folds = [fold for fold in plan.folds() if fold.repeat == 0]
    peers = peers_by_fold(dataset, sequences, folds, baseline)
    rng = np.random.default_rng(seed)
    samples = [np.sort(rng.permutation(fold.test)[:SENTENCES_CHECKED]) for fold in folds]
    units = []
    for at, (fold, chosen) in enumerate(zip(folds, samples, strict=True)):
        number, again = fold.number, at < FOLDS_TRAINED_AGAIN
        given = (plan.method, models[number], fold, chosen, again, seed, baseline, peers[number])
        units.append(Unit(f"{name}-{number}", _check_fold, given, TRAINING_COST if again else 1))
    with runner.working_on(run, sequences, machine, report) as work:
        results = work.run("Checking the attributions", 1, units)
        joined = {key: np.concatenate([result[key] for result in results]) for key in results[0]}
        shifts = pd.DataFrame({key: joined[key] for key in ("top", "random")})
        shifts["subject"] = sequences.subjects[np.concatenate(samples)]
        agreements = pd.DataFrame({key: joined[f"{key}_agreement"] for key in ("seed", "random")})
        run.storage.add_table(name, table := verdicts(dataset, words, shifts, agreements))
    return table


def _check_fold(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    model: FoldModel,
    fold: Fold,
    chosen: np.ndarray,
    train_again: bool,
    seed: int,
    baseline: str,
    peers: Arrays,
) -> Arrays:
    """Delete words, change the seed and scramble the weights of one fold's model, in a worker."""
    from dyslexcore.attribution.integrated_gradients import integrate

    reseeded = None
    if train_again:
        with suppress(InputError):  # another seed may diverge
            reseeded = method.fit(sequences.knowing(fold.training), fold, model.settings, seed + 1)
    sequences = with_peers(sequences, peers, chosen)
    rng = np.random.default_rng(seed + fold.number)

    def attributions(of: FoldModel) -> np.ndarray:
        result = integrate(method.probe(of, sequences), chosen, baseline=baseline)
        return result["attributions"].sum(axis=1)

    original, probe = attributions(model), method.probe(model, sequences)

    def agreement(other: FoldModel | None) -> np.ndarray:
        changed = np.nan if other is None else attributions(other)
        both = pd.DataFrame({"original": original, "changed": changed})
        return both.corr("spearman").to_numpy()[0, 1:]

    return deletions(probe, chosen, original, rng, baseline) | {
        "seed_agreement": agreement(reseeded),
        "random_agreement": agreement(probe.untrained(rng)),
    }


def deletions(
    probe: Probe,
    chosen: np.ndarray,
    attributions: np.ndarray,
    rng: np.random.Generator,
    baseline: str = DEFAULT,
) -> Arrays:
    """Return how far each sentence's logit moves when its `top` or `random` words are deleted.

    A deleted word is replaced by the baseline. A move towards the baseline's logit is positive.
    """
    import torch

    shifts = []
    sentences = np.split(attributions, np.cumsum(probe.sequences.lengths[chosen])[:-1])
    with torch.no_grad():
        for at, words in zip(chosen[:, None], sentences, strict=True):
            inputs, mask = probe.batch(at)
            direction, count = np.sign(words.sum()), max(round(DELETED_SHARE * len(words)), 1)
            orders = [
                np.argsort(-direction * words),
                *(rng.permutation(len(words)) for _ in range(RANDOM_DELETIONS)),
            ]
            deleted = torch.from_numpy(np.argsort(orders, axis=1) < count)[:, None]
            changed = torch.where(deleted, probe.origin(at, inputs, baseline), inputs)
            after = probe.logit(changed, mask.expand(len(orders), -1, -1))
            shifts.append(direction * (probe.logit(inputs, mask) - after).numpy())
    return {"top": np.array(shifts)[:, 0], "random": np.array(shifts)[:, 1:].mean(axis=1)}


def verdicts(
    dataset: Dataset, words: pd.DataFrame, shifts: pd.DataFrame, agreements: pd.DataFrame
) -> pd.DataFrame:
    """Judge each check. `shifts` has each sentence's `deletions`, and `agreements` a row a fold."""
    rows = []

    def add(check: str, value: float, passed: bool, evidence: str) -> None:
        if_passed, if_failed = VERDICTS[check]
        rows.append((check, value, bool(passed), if_passed if passed else if_failed, evidence))

    share = sentence_totals(words)["converged"].mean()
    add("completeness", share, share >= LEAST_CONVERGED, f"{share:.1%} of sentences converged.")

    subjects = shifts.groupby("subject")[["top", "random"]].mean()
    gain, (top, random) = subjects["top"] - subjects["random"], subjects.mean()
    margin = stats.t.ppf(0.975, len(gain) - 1) * gain.sem()
    evidence = (
        f"Deleting the top {DELETED_SHARE:.0%} of a sentence's words moves its output by "
        f"{top:.2f}, and random ones by {random:.2f}; the difference is {gain.mean():.2f} "
        f"± {margin:.2f} (95%, over subjects)."
    )
    add("deletion", gain.mean(), gain.mean() > margin, evidence)

    seeds = agreements["seed"].mean()
    evidence = f"Rank correlation {seeds:.2f} with the same model trained again."
    add("seeds", seeds, seeds >= LEAST_SEED_AGREEMENT, evidence)

    scrambled = agreements["random"].abs().mean()
    evidence = (
        f"Rank correlation {scrambled:.2f} in size with random weights, against {seeds:.2f} "
        "between seeds."
    )
    add("random weights", scrambled, scrambled < min(MOST_RANDOM_AGREEMENT, seeds), evidence)

    explained, by = _explained_by_length_and_time(dataset, words)
    evidence = f"{explained:.0%} of the variance in their ranks follows from {by}."
    add("length and time", explained, explained < MOST_EXPLAINED, evidence)
    return pd.DataFrame(rows, columns=["check", "value", "passed", "verdict", "evidence"])


def _explained_by_length_and_time(dataset: Dataset, words: pd.DataFrame) -> tuple[float, str]:
    """Return the R² of the attributions' ranks on reading time and length, and what was used."""
    read = words[WORD_KEY].merge(dataset.words, on=WORD_KEY)
    simple = {
        name.replace("_", " "): read[name].fillna(0)
        for name in read.filter(FIXATION_TIMES).columns[:1]
    }
    if "word" in read:
        simple["word length"] = read["word"].str.len().fillna(0)
    if not simple:
        return np.nan, "length or time, neither of which this dataset has"
    ranks, wanted = pd.DataFrame(simple).rank(), words["attribution"].rank()
    return LinearRegression().fit(ranks, wanted).score(ranks, wanted), " and ".join(simple)

"""Can a run's attributions be trusted?"""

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


def check_run(run: Run, baseline: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    folder = run.storage
    require_words(run)
    require_choice("baseline", baseline, BASELINES)
    if folder.has_table(stored := stored_as("checks", baseline)):
        return folder.table(stored)
    words, settings = explain_run(run, None, baseline, machine, report), run.settings
    plan, models, dataset = runner.stored_plan(folder), folder.models(), run.dataset_as_read
    sequences = with_texts(runner.complete_inputs(plan, folder, report)[0], dataset)
    folds = [fold for fold in plan.folds() if fold.repeat == 0]
    peers = peers_by_fold(dataset, sequences, folds, baseline)
    rng = np.random.default_rng(settings.seed)
    samples = [np.sort(rng.permutation(fold.test)[:SENTENCES_CHECKED]) for fold in folds]
    units = [
        Unit(
            f"{stored}-{fold.number}",
            _check_fold,
            (
                plan.method,
                models[fold.number],
                fold,
                chosen,
                again,
                settings.seed,
                baseline,
                peers[fold.number],
            ),
            1 + 9 * again,
        )
        for at, (fold, chosen) in enumerate(zip(folds, samples, strict=True))
        for again in [at < FOLDS_TRAINED_AGAIN]
    ]
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        results = work.run("Checking the attributions", 1, units)
        joined = {key: np.concatenate([result[key] for result in results]) for key in results[0]}
        deletions = pd.DataFrame({key: joined[key] for key in ("top", "random")})
        deletions["subject"] = sequences.subjects[np.concatenate(samples)]
        agreements = pd.DataFrame({key: joined[f"{key}_agreement"] for key in ("seed", "random")})
        table = verdicts(dataset, words, deletions, agreements)
        folder.add_table(stored, table)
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
    twin = None
    if train_again:
        with suppress(InputError):  # another seed may diverge
            twin = method.fit(sequences.knowing(fold.training), fold, model.settings, seed + 1)
    sequences = with_peers(sequences, peers, chosen)
    return experiments(method, model, twin, sequences, chosen, seed + fold.number, baseline)


RANDOM_DELETIONS = 10


def experiments(
    method: Method,
    model: FoldModel,
    twin: FoldModel | None,
    sequences: Sequences,
    chosen: np.ndarray,
    seed: int,
    baseline: str,
) -> Arrays:
    """`twin` is the same model trained from another seed."""
    from dyslexcore.attribution.integrated_gradients import integrate

    rng = np.random.default_rng(seed)

    def attributions(of: FoldModel) -> pd.Series:
        result = integrate(method.probe(of, sequences), chosen, baseline=baseline)
        return pd.Series(result["attributions"].sum(axis=1))

    own, probe = attributions(model), method.probe(model, sequences)

    def agreement(other: FoldModel | None) -> np.ndarray:
        both = pd.DataFrame({"own": own, "other": np.nan if other is None else attributions(other)})
        return both.corr("spearman").to_numpy()[0, 1:]

    return deletions(probe, chosen, own.to_numpy(), rng, baseline) | {
        "seed_agreement": agreement(twin),
        "random_agreement": agreement(probe.untrained(rng)),
    }


def deletions(
    probe: Probe,
    chosen: np.ndarray,
    attributions: np.ndarray,
    rng: np.random.Generator,
    baseline: str = DEFAULT,
) -> Arrays:
    """How far each logit moves towards the baseline's when top or random words become it."""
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


DELETED_SHARE = 0.2
LEAST_CONVERGED, LEAST_SEED_AGREEMENT, MOST_RANDOM_AGREEMENT, MOST_EXPLAINED = 0.99, 0.7, 0.5, 0.5


def verdicts(
    dataset: Dataset, words: pd.DataFrame, deletions: pd.DataFrame, agreements: pd.DataFrame
) -> pd.DataFrame:
    """`deletions` has a row for each sampled sentence, and `agreements` one for each fold."""
    share = sentence_totals(words)["converged"].mean()
    subjects = deletions.groupby("subject")[["top", "random"]].mean()
    gain, (top, random) = subjects["top"] - subjects["random"], subjects.mean()
    margin = stats.t.ppf(0.975, len(gain) - 1) * gain.sem()
    seeds, scrambled = agreements["seed"].mean(), agreements["random"].abs().mean()
    explained, by = _explained_by_length_and_time(dataset, words)
    checks = [
        (
            "completeness",
            share,
            share >= LEAST_CONVERGED,
            (
                "The attributions add up to the model's output.",
                "Too many attributions miss the model's output.",
            ),
            f"{share:.1%} of sentences converged.",
        ),
        (
            "deletion",
            gain.mean(),
            gain.mean() > margin,
            ("The top words do drive the score.", "The top words matter no more than random ones."),
            f"Deleting the top {DELETED_SHARE:.0%} of a sentence's words moves its output by "
            f"{top:.2f}, and random ones by {random:.2f}; the difference is {gain.mean():.2f} "
            f"± {margin:.2f} (95%, over subjects).",
        ),
        (
            "seeds",
            seeds,
            seeds >= LEAST_SEED_AGREEMENT,
            (
                "Another seed picks much the same words.",
                "Another seed picks other words: trust averages, not single words.",
            ),
            f"Rank correlation {seeds:.2f} with the same model trained again.",
        ),
        (
            "random weights",
            scrambled,
            scrambled < min(MOST_RANDOM_AGREEMENT, seeds),
            (
                "The attributions depend on what was learned.",
                "An untrained model gives similar attributions.",
            ),
            f"Rank correlation {scrambled:.2f} in size with random weights, against {seeds:.2f} "
            f"between seeds.",
        ),
        (
            "length and time",
            explained,
            explained < MOST_EXPLAINED,
            (
                "They show more than long or slowly read words.",
                "They mostly mark long or slowly read words.",
            ),
            f"{explained:.0%} of the variance in their ranks follows from {by}.",
        ),
    ]
    return pd.DataFrame(
        [
            (name, value, bool(passed), texts[not passed], evidence)
            for name, value, passed, texts, evidence in checks
        ],
        columns=["check", "value", "passed", "verdict", "evidence"],
    )


def _explained_by_length_and_time(dataset: Dataset, words: pd.DataFrame) -> tuple[float, str]:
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

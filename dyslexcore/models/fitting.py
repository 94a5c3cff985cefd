"""How a model is searched and fitted on all folds, unless it knows a better way."""

import json
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.execution.arrays import Arrays, under_prefix, with_prefix
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fitted import FoldModel, Scores, Settings, Tested
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.search import Training, f1_scores, mark_choices, shared_trainings
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.method import Method

SEARCH_SHARE = 0.95


def fit_each(
    method: "Method", run: RunSettings, folds: list[Fold], settings: list[Settings], work: Work
) -> list[Tested]:
    units = [
        Unit(f"fold-{fold.number}", _fit_and_test, (method, own, fold, run.seed))
        for fold, own in zip(folds, settings, strict=True)
    ]
    results = work.run("Fitting each fold", 1 - work.done, units)
    return [
        Tested(
            FoldModel(
                json.loads(result["settings"].tobytes()) if "settings" in result else own,
                under_prefix("weights", result),
                bool(run.target),
            ),
            Scores(result["sentence"], result.get("subject")),
        )
        for own, result in zip(settings, results, strict=True)
    ]


def search_space(
    method: "Method", run: RunSettings, folds: list[Fold], work: Work
) -> tuple[list[Settings], pd.DataFrame]:
    """Every fold takes the candidate with the best mean F1 on its inner splits' sentences."""
    info, trainings = method.info, shared_trainings(folds)
    grid = [dict(zip(info.space, values, strict=True)) for values in product(*info.space.values())]
    drawn = np.random.default_rng(run.seed).permutation(len(grid))[: run.candidates]
    candidates = [info.untuned | grid[at] for at in sorted(drawn)]
    units = [
        Unit(f"search-{training.key}", _validate, (method, candidates, training, run.seed))
        for training in trainings
    ]
    results = work.run("Searching", SEARCH_SHARE, units)
    shown = pd.DataFrame(candidates)[list(info.space)].reset_index(names="candidate")
    shown = shown.astype({name: "str" for name in shown if shown[name].dtype == object})
    search = mark_choices(
        pd.concat(
            shown.assign(fold=fold, inner=inner, level="sentence", round=1, f1=result["f1"][:, at])
            for training, result in zip(trainings, results, strict=True)
            for at, (fold, inner) in enumerate(training.serves)
        )
    )
    chosen = search[search["chosen"]].groupby("fold")["candidate"].first()
    return [candidates[chosen[fold.number]] for fold in folds], search


def of_subjects(scores: Scores, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
    if scores.subjects is not None:
        return scores.subjects
    owners = np.unique(inputs.subjects[chosen], return_inverse=True)[1]
    return np.bincount(owners, scores.sentences) / np.bincount(owners)


def _fit_and_test(
    inputs: Sequences, tick: Tick, method: "Method", settings: Settings, fold: Fold, seed: int
) -> Arrays:
    inputs = inputs.knowing(fold.training)
    model = method.fit(inputs, fold, settings, seed)
    weights = {name: np.asarray(array) for name, array in model.weights.items()}
    if any(array.dtype.kind not in "biuf" for array in weights.values()):
        raise _broken(method, "its weights must be arrays of numbers")
    result = _checked(method, method.score(model, inputs, fold.test), inputs, fold.test)
    result["settings"] = np.frombuffer(json.dumps(model.settings).encode(), "uint8")
    return result | with_prefix("weights", weights)


def _checked(method: "Method", scores: Scores, inputs: Sequences, chosen: np.ndarray) -> Arrays:
    sizes = {"sentence": len(chosen), "subject": len(np.unique(inputs.subjects[chosen]))}
    given = dict(zip(sizes, scores, strict=True)) if isinstance(scores, tuple) else {}
    result = {level: np.asarray(own, float) for level, own in given.items() if own is not None}
    if "sentence" not in result or any(own.shape != (sizes[n],) for n, own in result.items()):
        raise _broken(method, "it must return Scores, with one for each sentence or subject")
    for own in result.values():
        if not np.isfinite(own).all():
            raise _broken(method, "some of its scores are missing or infinite")
        if inputs.targets is None and (abs(own - 0.5) > 0.5).any():
            raise _broken(method, "its scores must be probabilities, from 0 to 1")
    return result


def _broken(method: "Method", problem: str) -> InputError:
    return InputError(
        "The model '{model}' cannot be used: {problem}.",
        kind="broken_model",
        model=method.info.name,
        problem=problem,
    )


def _validate(
    inputs: Sequences,
    tick: Tick,
    method: "Method",
    candidates: list[Settings],
    training: Training,
    seed: int,
) -> Arrays:
    """F1 as [candidate, validation set]."""
    nothing, known = training.train[:0], inputs.knowing(training.train)
    fold = Fold(0, nothing, Split(training.train, nothing, training.key), ())
    rows = []
    for settings in candidates:
        model = method.fit(known, fold, settings, seed)
        rows.append(
            [
                f1_scores(inputs.labels[held], method.score(model, known, held).sentences >= 0.5)
                for held in training.validations
            ]
        )
        tick(len(rows) / len(candidates))
    return {"f1": np.array(rows)}

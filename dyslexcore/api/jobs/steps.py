"""Carry out one step of a job, for the first time or again after a stop."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dyslexcore import api
from dyslexcore.api import paper_table
from dyslexcore.api.jobs import scores
from dyslexcore.api.runs import rival_runs
from dyslexcore.errors import InputError
from dyslexcore.evaluation import planning, runner
from dyslexcore.models.options import RunOptions
from dyslexcore.progress import Reporter
from dyslexcore.workspace.jobs.job import Step
from dyslexcore.workspace.runs import RunFolder
from dyslexcore.workspace.training import resume

MACHINE = ("jobs", "device", "scheduler")


def _resume_run(name: str, progress: Reporter, **arguments: Any) -> None:
    resume(name, progress, _machine(arguments))


VERBS: dict[str, Callable] = {
    "corpus": api.load_corpus,
    "evaluate": api.evaluate,
    "table": api.table,
    "resume": _resume_run,
    "explain": api.explain,
    "check": api.check_attributions,
    "permute": api.permutation_test,
    "plan": api.plan_study,
    "speed": lambda run, **rest: rival_runs(api.load_run(run), **rest),
    "score": scores.compute,
}


def carry_out(step: Step, began: str | None, progress: Reporter) -> None:
    """`began` is when a resumed job first ran. Runs begun since then are not replaced again."""
    verb, arguments = step["verb"], step["arguments"]
    if began and verb == "evaluate" and _begun_since(arguments["name"], began):
        _resume_run(**arguments, progress=progress)
    elif began and verb == "table" and arguments.get("replace"):
        _resume_table(arguments, began, progress)
    else:
        VERBS[verb](**arguments, progress=progress)


def trains(step: Step, run: str) -> bool:
    if step["verb"] != "table":
        return step["verb"] in ("evaluate", "resume") and step["arguments"].get("name") == run
    try:
        return run in _row_names(json.dumps(step["arguments"]))
    except InputError:  # its dataset has gone, so the step would fail
        return False


def _resume_table(arguments: dict[str, Any], began: str, progress: Reporter) -> None:
    plans = _rows(arguments)
    own = {name: plan for name, plan in plans.items() if _begun_since(name, began)}
    others = {name: plan for name, plan in plans.items() if name not in own}
    for rows, replace in ((own, False), (others, True)):
        if rows:
            paper_table.run_rows(rows, _machine(arguments), replace, progress)


@lru_cache
def _row_names(arguments: str) -> list[str]:
    """Remembered, since the Train page asks on every click and nine plans take seconds."""
    return list(_rows(json.loads(arguments)))


def _rows(arguments: dict[str, Any]) -> dict[str, planning.Plan]:
    others = ("dataset", "name", "replace", *MACHINE)
    options = RunOptions(**{key: value for key, value in arguments.items() if key not in others})
    return paper_table.plan_rows(
        api.load_dataset(arguments["dataset"]), arguments.get("name"), options
    )


def _begun_since(run: str, began: str) -> bool:
    try:
        return RunFolder(run).record()["started"] >= began
    except InputError:  # absent or damaged
        return False


def _machine(arguments: dict[str, Any]) -> runner.Machine:
    return runner.Machine(**{key: arguments[key] for key in MACHINE if key in arguments})

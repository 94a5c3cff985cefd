"""Train a run into the workspace: begin it, resume it, or reopen it if it is finished."""

from dyslexcore.evaluation import runner
from dyslexcore.evaluation.planning import Plan
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.runner import Machine
from dyslexcore.messages import Note
from dyslexcore.progress import Progress, Reporter, silently
from dyslexcore.workspace import rename_and_delete, runs
from dyslexcore.workspace.names import require_distinct
from dyslexcore.workspace.run_names import default_name, require_free
from dyslexcore.workspace.runs import RunFolder


def train(plan: Plan, name: str, machine: Machine, replace: bool, report: Reporter) -> Run:
    """Return the stored run of that name, after doing whatever work it still needs."""
    folder = RunFolder(name)
    require_distinct("run", name, runs.names())
    with folder.claimed():
        if replace or not folder.exists():
            return runner.evaluate(plan, folder, machine, report)
        require_free(name, plan.settings)
        if plan.dataset.id:
            rename_and_delete.adopt(folder, plan.dataset.id)
        if folder.record()["finished"]:
            return folder.open()
        if changes := folder.code_changes(plan.method.info.revision):
            note = _started_again(changes)
            report(Progress(note, 0))
            return runner.evaluate(plan, folder, machine, report, notes=[note])
        return runner.evaluate(plan, folder, machine, report, resuming=True)


def resume(name: str, progress: Reporter = silently, machine: Machine | None = None) -> Run:
    """Go on from the stored settings, folds and data, whatever has changed since."""
    return train(runner.stored_plan(RunFolder(name)), name, machine or Machine(), False, progress)


def train_reference(plan: Plan, machine: Machine, report: Reporter) -> Run:
    """Train a model that a run is compared with, under a name that is sure to be free for it."""
    settings = plan.settings
    folder = RunFolder(name := default_name(settings))
    if folder.exists() and (folder.fault() or folder.settings() != settings):
        name = f"{name[:80]}-{settings.dataset_digest[:6]}{(settings.splits_digest or '')[:6]}"
    return train(plan, name, machine, False, report)


def _started_again(changes: list[str]) -> Note:
    return Note(
        "The run was begun with other code ({changes}), so its finished parts were discarded and "
        "it started again.",
        kind="started_again",
        changes=changes,
    )

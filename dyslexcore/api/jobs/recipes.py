"""The jobs that the dashboard starts."""

from typing import Any

from dyslexcore.api.jobs.steps import trains
from dyslexcore.models.lookup import built_in, info_of
from dyslexcore.models.method import Info
from dyslexcore.models.registry import USUAL
from dyslexcore.workspace import datasets
from dyslexcore.workspace.files import home
from dyslexcore.workspace.jobs import queueing
from dyslexcore.workspace.jobs.job import ACTIVE, STOPPED, Job, Step, states
from dyslexcore.workspace.jobs.queueing import start
from dyslexcore.workspace.runs import RunFolder


def train(dataset: str, runs: dict[str, str], options: dict[str, dict[str, Any]]) -> Job:
    """`runs` maps each run's name to its model, and `options` to its arguments of `evaluate`."""
    first = next(iter(runs))
    arguments = {"run": first, "jobs": options.get(first, {}).get("jobs")}
    speed = Step(title="Reading speed", verb="speed", arguments=arguments)
    return start(f"Training on {dataset}", [*_training_steps(dataset, runs, options), speed])


def one_step(title: str, verb: str, **arguments: Any) -> Job:
    return start(title, [Step(title=title, verb=verb, arguments=arguments)])


def resume(name: str, jobs: int | None = None, device: str = "cpu") -> Job:
    """Resume the job behind a run as it was set up, or else the run alone on this machine."""
    if behind := job_behind(name):
        return queueing.resume(behind)
    machine = {"jobs": jobs, "device": device}
    step = Step(title=name, verb="resume", arguments={"name": name} | machine)
    explaining = _explaining({name: info_of(RunFolder(name).settings())}, {name: machine})
    return start(f"Resuming {name}", [step, *explaining])


def job_behind(run: str) -> Job | None:
    """The job that will finish this run, at once or when it is resumed."""
    for job, state in states().items():
        left = state.steps[state.finished_steps :]
        if state.status in (*ACTIVE, *STOPPED) and any(trains(step, run) for step in left):
            return job
    return None


def demo() -> Job:
    build = Step(title="Simulating the demo", verb="corpus", arguments={"name": "demo"})
    runs = {f"demo-{model}": model for model in USUAL}
    return start("Setting up the demo", [build, *_training_steps("demo", runs, {})])


def greet_first_launch() -> None:
    """Set up the demo once, and only in a workspace that has no data."""
    home().mkdir(parents=True, exist_ok=True)
    try:
        (home() / "launched").touch(exist_ok=False)
    except FileExistsError:
        return
    if not datasets.names():
        demo()


def _training_steps(
    dataset: str, runs: dict[str, str], options: dict[str, dict[str, Any]]
) -> list[Step]:
    return [
        Step(
            title=built_in(model).info.title,
            verb="evaluate",
            arguments={"dataset": dataset, "model": model, "name": name} | options.get(name, {}),
        )
        for name, model in runs.items()
    ] + _explaining({name: built_in(model).info for name, model in runs.items()}, options)


def _explaining(runs: dict[str, Info], options: dict[str, dict[str, Any]]) -> list[Step]:
    return [
        Step(
            title=f"Explaining the {info.title}",
            verb="explain",
            arguments={"run": name, "jobs": options.get(name, {}).get("jobs")},
        )
        for name, info in runs.items()
        if info.explains
    ]

"""The worker process: `python -m dyslexcore.jobs.worker JOB_FOLDER`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dyslexcore import api
from dyslexcore.errors import InputError
from dyslexcore.jobs.job import Job
from dyslexcore.messages import Note
from dyslexcore.progress import Progress
from dyslexcore.workflows import comparing, runner

VERBS: dict[str, Callable] = {
    "corpus": api.load_corpus,
    "evaluate": api.evaluate,
    "table": api.table,
    "resume": runner.resume,
    "explain": api.explain,
    "check": api.check_attributions,
    "permute": api.permutation_test,
    "speed": lambda run, progress: comparing.speed_run(api.load_run(run), progress),
}


def work(job: Job) -> None:
    steps = job.steps()

    def report(number: int, progress: Progress) -> None:
        message = f"{steps[number]['title']} (step {number + 1} of {len(steps)}): {progress}"
        job.write_state("running", message, (number + progress.done) / len(steps))

    try:
        for number, step in enumerate(steps):
            report(number, Progress("Starting", 0))
            VERBS[step["verb"]](**step["arguments"], progress=partial(report, number))
    except InputError as error:
        job.write_state("failed", error.note)
    except OSError as error:
        job.write_state("failed", Note("{cause}", kind="system_error", cause=str(error)))
    except Exception as error:
        cause, log = repr(error), job.folder / "log.txt"
        note = Note("{cause}. Details are in {log}.", kind="fault", cause=cause, log=log)
        job.write_state("failed", note)
        raise
    else:
        job.write_state("complete", "Finished", 1)


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))

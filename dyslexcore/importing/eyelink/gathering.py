"""Recordings and their `.ias` files come in any order, so they wait until all files are there."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from dyslexcore.errors import InputError
from dyslexcore.importing.eyelink.area_files import fill_areas
from dyslexcore.importing.eyelink.events import Recording, read_recording
from dyslexcore.importing.eyelink.scanning import EDF, Events
from dyslexcore.importing.formats import ias
from dyslexcore.importing.tables.files import File
from dyslexcore.messages import Note, Option, listing

CONVERT = (
    "EyeLink's EDF files cannot be read as they are: {files}. Convert them with SR Research's EDF "
    "Converter (edf2asc), which comes with the EyeLink Developers Kit, keeping the events. Then "
    "give the .asc files."
)


@dataclass
class Gathered:
    """`area_files` has each one with the role that it was given."""

    encoding: str | None
    notes: list[Note]
    recordings: list[Recording] = field(default_factory=list)
    area_files: list[tuple[File, str | None]] = field(default_factory=list)
    _unconverted: list[str] = field(default_factory=list)

    def takes(self, file: File, role: str | None) -> bool:
        if isinstance(file, Events):
            self.recordings.append(read_recording(file, self.encoding, self.notes))
        elif file.suffix == ias.SUFFIX:
            self.area_files.append((file, role))
        elif file.suffix == EDF:
            self._unconverted.append(file.name)
        else:
            return False
        return True

    def check(self, has_others: bool) -> None:
        """Files with nothing to read stop an import only if it has no other recordings."""
        converted = {_stem(one.file.name) for one in self.recordings}
        lacking = [name for name in self._unconverted if _stem(name) not in converted]
        if lacking and not (has_others or self.recordings):
            raise InputError(CONVERT, kind="edf_file", files=listing(lacking, 3))
        if lacking:
            files, warning = listing(lacking, 3), bool(self.recordings)
            self.notes.append(Note(CONVERT, kind="edf_file", warning=warning, files=files))
        read = [one for one in self.recordings if any(trial.fixations for trial in one.trials)]
        if empty := {one.file.name for one in self.recordings} - {one.file.name for one in read}:
            problem = Note(
                "{files}: no trial has a fixation, so nothing was read. If the EDF file has "
                "some, convert it with its events, and not with samples only.",
                kind="no_fixation_events",
                warning=True,
                files=listing(sorted(empty)),
            )
            if not read:
                raise InputError("{problem}", kind=problem.kind, problem=problem)
            self.notes.append(problem)
        self.recordings = read

    def name_boxes(self) -> bool:
        trials = (trial for one in self.recordings for trial in one.trials)
        return any(trial.areas or trial.area_files for trial in trials)

    def fill_boxes(self) -> None:
        given = [file for file, _ in self.area_files]
        if not (missing := fill_areas(self.recordings, given, self.encoding, self.notes)):
            return
        problem = Note(
            "The word boxes are in files that were not given: {files}. Give the experiment's "
            "whole folder or a zip of it, or a table of boxes with {words_option}.",
            kind="area_files_missing",
            warning=True,
            files=listing(missing, 3),
            words_option=Option("words"),
        )
        if not any(trial.areas for one in self.recordings for trial in one.trials):
            raise InputError("{problem}", kind=problem.kind, problem=problem)
        self.notes.append(problem)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.casefold()

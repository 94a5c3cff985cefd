"""Parse a recording's lines into trials, with their fixations, variables and word boxes."""

import math
import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from dyslexcore.errors import InputError
from dyslexcore.importing.formats import ias
from dyslexcore.importing.tables.files import File
from dyslexcore.importing.tables.text_files import Text
from dyslexcore.messages import Note

TRIAL_ID, PICTURE = "TRIALID", "IMGLOAD"
MESSAGE = re.compile(r"(\S+)\s+(?:([-+]?\d+)\s+)?(?:!V\s+)?(DISPLAY ON|\S+)\s*(.*)")
HAS_IDS = re.compile(rb"^\d+ MSG\s+\S+\s+(?:[-+]?\d+\s+)?TRIALID\b", re.MULTILINE)
CALIBRATION = re.compile(r"(\w+) .*\b(LEFT|RIGHT)\b(?:.*ERROR\s+(\d+[.,]?\d*)\s+avg)?")
AREA_FILE = re.compile(r"(?:-?\d+\s+){0,2}FILE\s+(.+)", re.IGNORECASE)
PICTURE_FILE = re.compile(r"\S+\s+(.*?\.\w+)(?:\s|$)")
# The tracker's own words would mislead the guess at an encoding.
NOT_WORDS = re.compile(
    rb"^\d+ (?!MSG).*"
    rb"|^\d+ MSG.*?(?:IAREA[-\d\s]+[A-Z]+[-\d.\s]*|TRIAL_VAR\s+\S+|TRIALID|IMGLOAD|$)",
    re.MULTILINE,
)
# The messages that say when the text appeared, the most reliable first.
ONSETS = ("SYNCTIME", "DISPLAY ON", "DISPLAY_ON", "IAREA", "DRAW_LIST")
LONGEST_SAMPLE = 8  # ms


@dataclass(slots=True)
class Fixation:
    """One fixation, with the saccade and the blinks that follow it. Times are in ms."""

    row: int
    eye: str
    start: float
    end: float
    duration: float
    x: float
    y: float
    calibration_error: float
    saccade_duration: float = math.nan
    saccade_distance: float = math.nan
    blink_duration: float = 0.0


@dataclass
class Trial:
    """One screen. `area_files` has paths as the recording gives them."""

    variables: dict[str, str] = field(default_factory=dict)
    fixations: list[Fixation] = field(default_factory=list)
    areas: dict[str, ias.Area] = field(default_factory=dict)
    area_files: list[str] = field(default_factory=list)
    onsets: dict[str, float] = field(default_factory=dict)

    def before_the_text(self) -> list[Fixation]:
        """Return the fixations that ended before the text appeared.

        A message that follows most of the fixations marks something else, and is passed over.
        """
        for onset in (self.onsets[name] for name in ONSETS if name in self.onsets):
            early = [fixation for fixation in self.fixations if fixation.end < onset]
            if 2 * len(early) <= len(self.fixations):
                return early
        return []


@dataclass
class Recording:
    """One file's trials. `outside` has the fixations between them."""

    file: File
    trials: list[Trial]
    outside: list[Fixation]


def read_recording(file: File, encoding: str | None, notes: list[Note]) -> Recording:
    words = b"" if file.content.isascii() else b"\n".join(NOT_WORDS.sub(b"", file.content).split())
    text = Text(file, encoding, sample=words)
    notes += text.notes()
    parser = _Parser(file.name, bool(HAS_IDS.search(file.content)))
    for line in text:
        # Within a recording, a line with no end was cut off.
        if line.endswith("\n") or (line and (not parser.recording or line.split()[1] == "END")):
            parser.take(line)
    if parser.recording:
        notes.append(
            Note(
                "{file} stops in the middle of a trial. The fixations up to there were read.",
                kind="recording_cut_short",
                warning=True,
                file=file.name,
            )
        )
    return Recording(file, parser.trials, parser.outside)


class _Parser:
    """Builds trials line by line. One begins at TRIALID, or at START in a file without ids."""

    def __init__(self, name: str, has_ids: bool) -> None:
        self.name, self.has_ids = name, has_ids
        self.trials: list[Trial] = []
        self.outside: list[Fixation] = []
        # `recording`: between START and END. `_open`: fixations now belong to the last trial.
        # `_stopped`: an END has come since that trial began.
        self.recording = self._open = self._stopped = False
        self._ahead = Trial()  # what is said before a trial begins
        self._boxes_lead = False  # whether this file gives a trial's boxes before the trial begins
        self._errors: dict[str, float] = {}  # each eye's calibration error
        self._latest: dict[str, Fixation] = {}  # each eye's last fixation
        # How many fixations the trial had at the last START, and at its last message about boxes.
        self._before_block = self._before_boxes = 0

    def take(self, line: str) -> None:
        row, kind, *rest = line.strip(" \t\n").split(None, 2)
        text = "".join(rest)
        try:
            if kind == "MSG":
                self._message(int(row), text)
            elif kind in ("EFIX", "ESACC", "EBLINK"):
                eye, *cells = text.replace(",", ".").split()
                values = [math.nan if cell == "." else float(cell) for cell in cells]
                self._event(int(row), kind, eye, values)
            else:
                self._block(kind, text)
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            shown = " ".join([kind, *text.split()])[:80]
            raise InputError(
                f"{self.name}, row {row}: '{shown}' is incomplete or damaged. Convert the EDF "
                "file again."
            ) from error

    def _block(self, kind: str, text: str) -> None:
        if kind == "START":
            if not self.has_ids:
                self._begin()
            self.recording, self._latest = True, {}
            self._before_block = len(self.trials[-1].fixations) if self.trials else 0
        elif kind == "END":
            self.recording, self._stopped = False, True
            self._open = self._open and self.has_ids
        elif "HREF" in text.split():
            raise InputError(
                f"{self.name} gives positions relative to the head, not on the screen. Convert the "
                "EDF file again, with gaze positions."
            )

    def _begin(self) -> None:
        if self.recording and self._stopped and self._open and self.has_ids:
            # Recording had begun for this trial before it was named.
            self.outside += self.trials[-1].fixations[self._before_block :]
            del self.trials[-1].fixations[self._before_block :]
        self.trials.append(self._ahead)
        self._ahead = Trial(dict(self._ahead.variables))
        self._open, self._stopped = True, False
        self._before_block = self._before_boxes = 0

    def _event(self, row: int, kind: str, eye: str, values: list[float]) -> None:
        # EFIX goes on with x and y; ESACC with x and y of its start and end, then its amplitude.
        start, end, duration = values[:3]
        duration = end - start if math.isnan(duration) else duration
        latest = self._latest.get(eye)
        if kind == "EFIX":
            if eye not in ("L", "R") or math.isnan(start):
                raise ValueError
            error = self._errors.get(eye, math.nan)
            self._latest[eye] = new = Fixation(
                row, eye, start, end, duration, values[3], values[4], error
            )
            (self.trials[-1].fixations if self._open else self.outside).append(new)
        elif latest and kind == "EBLINK":
            latest.blink_duration += duration
            latest.saccade_duration = latest.saccade_distance = math.nan
        # The tracker wraps each blink in a saccade, which is no movement of the eye.
        elif latest and not latest.blink_duration and start - latest.end <= LONGEST_SAMPLE:
            distance = values[7]
            if not any(map(math.isnan, values[3:7])):
                latest.saccade_duration, latest.saccade_distance = duration, distance

    def _message(self, row: int, text: str) -> None:
        if not (parts := MESSAGE.match(text)):
            raise ValueError
        clock, offset, kind, rest = parts.groups()
        time = float(clock.replace(",", ".")) - int(offset or 0)
        if kind == TRIAL_ID:
            self._begin()
            self.trials[-1].variables[TRIAL_ID] = rest
        elif kind == "TRIAL_RESULT":
            self._open = self._open and not self.has_ids
        elif kind == "TRIAL_VAR" and rest:
            name, *value = rest.split(None, 1)
            self._set(name, "".join(value))
        elif kind == PICTURE and (picture := PICTURE_FILE.match(rest)):
            self._set(PICTURE, PureWindowsPath(picture[1]).name)
        elif kind == "!CAL" and (check := CALIBRATION.match(rest)):
            # A new calibration has no known error until it is validated.
            if check[3] or check[1] == "CALIBRATION":
                self._errors[check[2][0]] = float((check[3] or "nan").replace(",", "."))
        elif kind == "IAREA":
            self._area(row, rest)
        # IAREA tells when the text appeared only if it carries a time offset.
        if kind in ONSETS and self._open and (kind != "IAREA" or offset):
            self.trials[-1].onsets.setdefault(kind, time)

    def _set(self, name: str, value: str) -> None:
        """Set a variable of the current trial, or of the next.

        Without TRIALID, a variable that came before the first trial is taken to precede each one.
        """
        is_for_next = not self.has_ids and not self.recording and name in self._ahead.variables
        trial = self._ahead if is_for_next or not self.trials else self.trials[-1]
        trial.variables[name] = value

    def _area(self, row: int, text: str) -> None:
        """Add a box or a file of boxes. New boxes after some fixations begin a new trial."""
        self._boxes_lead |= not self.trials
        is_for_next = self._boxes_lead and not self.recording and (self._stopped or not self.trials)
        trial = self._ahead if is_for_next else self.trials[-1] if self.trials else self._ahead
        if path := AREA_FILE.fullmatch(text):
            area, replaces = None, bool(trial.area_files) and path[1] not in trial.area_files
        else:
            area = ias.area(self.name, row, text)
            replaces = trial.areas.get(area.position, area) != area
        if replaces and len(trial.fixations) > self._before_boxes:
            self.trials.append(trial := Trial(trial.variables))
            self._before_block = 0
        if area:
            trial.areas[area.position] = area
        elif path and path[1] not in trial.area_files:
            trial.area_files.append(path[1])
        self._before_boxes = len(trial.fixations)

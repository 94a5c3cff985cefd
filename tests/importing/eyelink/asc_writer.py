"""Invented EyeLink recordings, line by line as edf2asc writes them."""

from collections.abc import Iterable, Sequence

LEFT, TOP, WIDTH, HEIGHT = 100, 300, 80, 60
SACCADE_MS = 30


def areas(text: str) -> list[str]:
    return [
        f"RECTANGLE\t{at + 1}\t{LEFT + at * WIDTH}\t{TOP}\t{LEFT + (at + 1) * WIDTH}\t"
        f"{TOP + HEIGHT}\t{word}"
        for at, word in enumerate(text.split())
    ]


class Asc:
    """A tracker at 1,000 Hz. `eyes` is L, R or LR; the right eye's fixations are 2 ms longer."""

    def __init__(self, eyes: str = "L") -> None:
        self.eyes, self.now = eyes, 100_000
        self.lines = ["** CONVERTED FROM simulated.edf", "** TYPE: EDF_FILE", "**", ""]

    def say(self, *messages: str) -> "Asc":
        self.lines += [f"MSG\t{self.now} {message}" for message in messages]
        return self

    def validate(self, error: float, eye: str = "LEFT") -> "Asc":
        return self.say(
            f"!CAL CALIBRATION HV9 {self.eyes} {eye}   GOOD ",
            f"!CAL VALIDATION HV9 {self.eyes} {eye} GOOD ERROR {error:.2f} avg. 2.90 max  OFFSET "
            "0.20 deg. 1.0,-2.0 pix.",
        )

    def start(self) -> "Asc":
        self.now += 1000
        eyes = "\t".join({"L": "LEFT", "R": "RIGHT"}[eye] for eye in self.eyes)
        self.lines += [
            f"START\t{self.now} \t{eyes}\tSAMPLES\tEVENTS",
            f"EVENTS\tGAZE\t{eyes}\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2",
        ]
        return self

    def end(self) -> "Asc":
        self.lines.append(f"END\t{self.now} \tSAMPLES\tEVENTS\tRES\t  30.00\t  30.00")
        return self

    def look(self, word: int | None, duration: int = 200, blink: int = 0) -> "Asc":
        """A fixation on a word, from 1, or of no known position; then a saccade."""
        x, y = (
            (f"{LEFT + (word - 0.5) * WIDTH:7.1f}", f"{TOP + 30:7.1f}") if word else ("   .",) * 2
        )
        start, moves = self.now, self.now + duration
        self.now = moves + SACCADE_MS + blink
        sample = f"\t{x}\t{y}\t 1200.0" * len(self.eyes) + "\t  127.0\t..."
        self.lines += [f"SFIX {eye}   {start}" for eye in self.eyes]
        self.lines.append("\n".join([f"{time}{sample}" for time in range(start, self.now)]))
        for eye in self.eyes:
            ends = moves + 2 * (eye == "R")
            self.lines.append(
                f"EFIX {eye}   {start}\t{ends - 1}\t{ends - start}\t{x}\t{y}\t   1200"
            )
            if blink:
                self.lines.append(f"EBLINK {eye} {ends + 10}\t{ends + 9 + blink}\t{blink}")
            self.lines.append(
                f"ESACC {eye}  {ends}\t{self.now - 1}\t{self.now - ends}\t{x}\t{y}\t{x}\t{y}\t"
                "   2.50\t    200"
            )
        return self

    def read(self, path: Iterable[int]) -> "Asc":
        for word in path:
            self.look(word, 200 + 10 * word)
        return self

    def boxes(self, text: str) -> "Asc":
        return self.say(*(f"!V IAREA {area}" for area in areas(text)))

    def trial(
        self, text: str = "", path: Sequence[int] = (1, 2, 3), file: str = "", **variables: object
    ) -> "Asc":
        self.say(f"TRIALID {self.now}").start().boxes(text)
        if file:
            self.say(f"-8 !V IAREA FILE {file}")
        self.read(path).end()
        said = (f"!V TRIAL_VAR {name} {value}" for name, value in variables.items())
        return self.say(*said, "TRIAL_RESULT 0")

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

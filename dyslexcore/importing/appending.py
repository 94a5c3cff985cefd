"""What a stored dataset settles for the subjects that are added to it."""

import dataclasses
from dataclasses import dataclass, field

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import LEADING_COLUMNS, MEASURES, TEXT_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import LABEL_LISTS, Choices
from dyslexcore.importing.gaze.detection import SETTINGS_KIND
from dyslexcore.messages import Option


@dataclass(frozen=True)
class EarlierImports:
    """`kinds` has what each own column is there. Without a dataset, nothing is settled."""

    dataset: Dataset | None = None
    choices: Choices = field(default_factory=Choices)
    kinds: dict[str, str] = field(default_factory=dict)
    label_columns: frozenset[str] = frozenset()

    @classmethod
    def of(cls, dataset: Dataset | None) -> "EarlierImports":
        if dataset is None:
            return cls()
        saved = dataset.accounts[-1].choices if dataset.accounts else {}
        uses = [use for account in dataset.accounts for use in account.column_uses]
        ignored = {use.column: "ignored" for use in uses if use.fate == "ignored"}
        labels = {use.column for use in uses if use.is_label}
        return cls(
            dataset, Choices().overridden(**saved), ignored | _kinds(dataset), frozenset(labels)
        )

    def merged_with(self, given: Choices) -> Choices:
        """The dataset's own choices, and over them those given. Labels wait for their column."""
        if self.dataset is None:
            return given
        strict = self.dataset.strict_first_pass
        if given.strict_first_pass not in (None, strict):
            raise InputError(
                ("'{dataset}' has the" if strict else "'{dataset}' has not the")
                + " strict first pass, and added subjects need the same. Import under another "
                "name to change it.",
                kind="different_first_pass",
                dataset=self.dataset.name,
            )
        settled = dataclasses.replace(
            self.choices, encoding=None, language=None, positive=(), control=(), leave_out=()
        )
        detection = _detection(self.dataset)
        for name, stored in detection.items():
            if getattr(given, name) not in (None, stored):
                raise InputError(
                    "The fixations of '{dataset}' were detected with another {option}, and added "
                    "subjects need the same. Import under another name to change it.",
                    kind="different_detection",
                    dataset=self.dataset.name,
                    option=Option(name),
                )
        settled = settled.overridden(**detection, textless=self.dataset.textless)
        return settled.overridden(**vars(given) | {"strict_first_pass": strict})

    def for_reading(self, choices: Choices) -> Choices:
        """The same measures: no others are looked for, and its own stay its own."""
        if self.dataset is None:
            return choices
        lacking = {name: "" for name in MEASURES if name not in self.dataset.units}
        own = {name: kind for name, kind in self.kinds.items() if kind == "measure"}
        return dataclasses.replace(
            choices, columns={**lacking, **choices.columns}, keep={**own, **choices.keep}
        )

    def for_labels(self, choices: Choices, header: str) -> Choices:
        """In the same column, labels mean what they meant."""
        if header not in self.label_columns:
            return choices
        return self.choices.overridden(**{name: getattr(choices, name) for name in LABEL_LISTS})

    under = merged_with


def _detection(dataset: Dataset) -> dict[str, object]:
    """The settings that were used, also where they were defaults."""
    used = next((note.fields for note in dataset.notes if note.kind == SETTINGS_KIND), None)
    if used is None:
        return {}
    return {
        "detection": used["method"],
        "detection_threshold": None if used["automatic"] else used["threshold"],
        "shortest_fixation": used["min_duration"],
    }


def _kinds(dataset: Dataset) -> dict[str, str]:
    words = dataset.words
    own = [name for name in words if name not in (*LEADING_COLUMNS, *dataset.units)]
    by_word = words.groupby(TEXT_KEY)
    return {
        **dict.fromkeys(() if dataset.fixations is None else dataset.fixations, "extra"),
        **{name: "property" if by_word[name].nunique().max() <= 1 else "extra" for name in own},
        **dict.fromkeys(dataset.facts, "fact"),
        **{name: "measure" for name in dataset.units if name not in MEASURES},
    }

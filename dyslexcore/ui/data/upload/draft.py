"""The user's work on an upload. It is kept apart from the controls, which Streamlit forgets."""

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dyslexcore.api.importing import attempt_import
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.importer import Attempt, Request
from dyslexcore.importing.questions import Part
from dyslexcore.importing.tables.files import File
from dyslexcore.ui.shared import loading


@dataclass
class Draft:
    """`words` and `subjects` name some of the `files`; `target` is the dataset to add to.

    `memo` holds what was computed from the latest attempt.
    """

    files: dict[str, File] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    choices: Choices = field(default_factory=Choices)
    target: str | None = None
    name: str | None = None
    mapping: str | None = None
    problem: InputError | None = None
    unconfirmed: dict[str, Any] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)
    _tried: tuple[Request, Attempt] | None = None

    def add(self, files: Iterable[File]) -> None:
        """A file replaces an earlier one of its name, but not one that came with it."""
        added: dict[str, File] = {}
        self.problem = None
        for file in files:
            if file.suffix == ".json":
                self._use_mapping(file)
                continue
            name, count = file.name, 1
            while name in added:
                name = f"{(count := count + 1)}/{file.name}"
            added[name] = file
        self.files |= added

    def keep_only(self, names: list[str]) -> None:
        self.files = {name: self.files[name] for name in names}
        self.words = [name for name in self.words if name in names]
        self.subjects = [name for name in self.subjects if name in names]

    def choose(self, **changes: Any) -> None:
        self.choices = dataclasses.replace(self.choices, **changes)

    def answer(self, part: Part, value: Any) -> None:
        if part.setting == "words":
            self.words += [name for name in self.files if value.startswith(name)]
        else:
            self.choices = self.choices.answered(part.setting, part.key, value)

    def attempt(self) -> Attempt:
        named = (*self.words, *self.subjects)
        request = Request(
            [file for name, file in self.files.items() if name not in named],
            self.choices,
            [self.files[name] for name in self.subjects],
            [self.files[name] for name in self.words],
            loading.dataset(self.target) if self.target else None,
        )
        if self._tried is None or self._tried[0] != request:
            self.memo.clear()
            self._tried = None  # a large study need not be held twice
            with st.spinner("Reading the files"):
                self._tried = request, attempt_import(request)
        return self._tried[1]

    def extended(self) -> Dataset | None:
        """The dataset that the latest attempt added to."""
        return self._tried[0].before if self._tried else None

    def _use_mapping(self, file: File) -> None:
        try:
            self.choices = self.choices.overridden(**vars(Choices.load(file)))
            self.mapping = file.name
        except InputError as error:
            self.problem = error


def current() -> Draft:
    return st.session_state.setdefault("upload_draft", Draft())


def discard() -> None:
    del st.session_state["upload_draft"]


def bound(
    control: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    change: Callable[[Any], object],
    **options: Any,
) -> None:
    """A control that shows the draft's `value`, and hands a new one to `change`."""
    st.session_state[key] = value
    control(label, key=key, on_change=lambda: change(st.session_state[key]), **options)

"""Decide where each feature of the text comes from. Nothing is loaded here."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.languages import base_code
from dyslexcore.dataset.textless import require_text
from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Option
from dyslexcore.stimulus.text import require_words

STIMULI = {
    "none": "None",
    "bert-meandiff": "BERT mean-difference",
    "bert-pca": "BERT PCA",
    "linguistic": "Linguistic",
    "bert": "BERT, unreduced",
}
SYNTAX = ("part_of_speech", "dependency", "head_distance")
FREQUENCIES = ("word_frequency", "character_frequency")
FEATURES = ("surprisal", *SYNTAX, *FREQUENCIES)
CATEGORICAL = ("part_of_speech", "dependency")

# A feature's name, and its source as `kind:name`.
Sources = dict[str, str]


def base_language(dataset: Dataset) -> str:
    return base_code(dataset.language or "")


def default_bert(language: str) -> str:
    return f"google-bert/bert-base-{'chinese' if language == 'zh' else 'multilingual-cased'}"


def default_language_model(language: str) -> str:
    """Return GPT-2, the field's reference, for English, and else the small multilingual Qwen."""
    return "openai-community/gpt2" if language == "en" else "Qwen/Qwen3-0.6B-Base"


def default_spacy_model(language: str) -> str:
    return f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"


def choose_sources(
    dataset: Dataset,
    stimulus: str,
    *,
    bert: str | None = None,
    language_model: str | None = None,
    spacy_model: str | None = None,
    subtlex: str | Path | None = None,
    features: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
) -> Sources:
    """Return each feature's source: the one given, else a column of its name, else the default."""
    require_choice("stimulus", stimulus, STIMULI)
    if stimulus == "none":
        return {}
    require_text(dataset, "A stimulus")
    language = base_language(dataset)
    if stimulus != "linguistic":
        require_words(dataset)
        return {"bert": f"model:{_absolute(bert or default_bert(language))}"}

    without = without.replace(",", " ").split() if isinstance(without, str) else without
    for name in without:
        require_choice("feature", name, ("syntax", *FEATURES))
    for name, column in (features or {}).items():
        require_choice("feature", name, FEATURES)
        require_choice("column", column, list(dataset.words))
    given = {"surprisal": language_model and f"model:{_absolute(language_model)}"}
    given |= dict.fromkeys(SYNTAX, spacy_model and f"spacy:{_absolute(spacy_model)}")
    given |= dict.fromkeys(FREQUENCIES, f"subtlex:{_absolute(subtlex)}" if subtlex else None)
    given |= {name: f"column:{column}" for name, column in (features or {}).items()}
    defaults = {"surprisal": f"model:{default_language_model(language)}"}
    defaults |= dict.fromkeys(SYNTAX, f"spacy:{default_spacy_model(language)}")
    defaults |= dict.fromkeys(FREQUENCIES, f"wordfreq:{language}")

    sources = {}
    for name in FEATURES:
        if name in without or (name in SYNTAX and "syntax" in without):
            continue
        source = given[name] or (f"column:{name}" if name in dataset.words else None)
        if not (source or "").startswith("column:"):
            require_words(dataset)
        if not source and not language:
            raise InputError(
                "'{dataset}' has no language, which {name} needs. Import it again with "
                "{language_option}, or leave that feature out with {without_option}.",
                dataset=dataset.name,
                name=name,
                language_option=Option("language"),
                without_option=Option("without", name),
            )
        sources[name] = source or defaults[name]
    if not sources:
        raise InputError(
            "Every linguistic feature is left out. Use {stimulus_option} instead.",
            stimulus_option=Option("stimulus", "none"),
        )
    return sources


def describe_sources(sources: Sources) -> str:
    by_source: dict[str, list[str]] = {}
    for name, source in sources.items():
        kind, _, which = source.partition(":")
        title = which if kind in ("model", "spacy") else f"{kind} {which}"
        by_source.setdefault(title, []).append(name)
    return "; ".join(f"{', '.join(names)} from {title}" for title, names in by_source.items())


def _absolute(name: str | Path) -> str:
    """Make a path absolute, so that a worker or a later run finds it. Other names stay."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else str(name)

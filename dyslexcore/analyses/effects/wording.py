"""A fitted mixed model, and how it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dyslexcore.analyses.effects.inputs import property_title
from dyslexcore.messages import Note

LEVEL = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class Effects:
    """`curves` and `means` are in ms, or in percent if the measure is `binary`.

    `steps` has each word property, with what a step of 1 is. `items` is 0 in a model without them.
    """

    table: pd.DataFrame
    curves: pd.DataFrame
    measure: str
    notes: tuple[Note, ...]
    title: str
    binary: bool
    means: pd.DataFrame
    steps: dict[str, str]
    adjusted: tuple[str, ...]
    subjects: int
    items: int
    observations: int
    simulated: bool

    @property
    def axis_title(self) -> str:
        return f"{self.title} ({'%' if self.binary else 'ms'})"

    @property
    def property_axes(self) -> dict[str, str]:
        units = {"per character": " (characters)", "per Zipf unit": " (Zipf)", "per unit": ""}
        return {
            name: property_title(name) + units.get(step, f" (1 for {step})")
            for name, step in self.steps.items()
        }


def headline(effects: Effects) -> str:
    terms = effects.table.drop_duplicates("term").set_index("term")
    group, (control, dyslexia) = terms.loc["group"], effects.means["expected"]
    unit, difference = ("%", "percentage points") if effects.binary else (" ms", "ms")
    digits = int(effects.binary)
    same = f", at the same {_joined(effects.adjusted)}" if effects.adjusted else ""
    less, more = ("rarer", "more frequent") if effects.binary else ("shorter", "longer")
    verdict = "does not differ clearly"
    if group["p"] < LEVEL:
        verdict = f"is {more if group['estimate'] > 0 else less}"
    # Most skipping is of short words, so an average word's chance is far below the overall share.
    where = " on an average word" * bool(effects.binary and effects.steps)
    text = (
        f"{effects.title} {verdict} with dyslexia{same}: "
        f"{dyslexia:.{digits}f}{unit} against "
        f"{control:.{digits}f}{unit}{where} "
        f"(difference {group['size']:.{digits}f} {difference}, 95% CI "
        f"{group['size_low']:.{digits}f} to {group['size_high']:.{digits}f}, "
        f"{_p(group['p'], 'p ', 'p = ')})"
    )
    differing = [name for name in effects.steps if terms.at[f"group:{name}", "p"] < LEVEL]
    if differing:
        names = _joined([property_title(name) for name in differing])
        text += f", and the groups differ in the effect of {names}"
    return text + "."


def readable(effects: Effects) -> pd.DataFrame:
    table = effects.table

    def with_interval(columns: list[str], digits: str) -> list[str]:
        form = f"{{:{digits}}} [{{:{digits}}}, {{:{digits}}}]"
        return [form.format(*row).replace("-", "−") for row in table[columns].to_numpy()]

    scale, unit = ("log odds", "percentage points") if effects.binary else ("log ms", "ms")
    return pd.DataFrame(
        {
            "Term": table["title"],
            f"Estimate, {scale} [95% CI]": with_interval(["estimate", "low", "high"], ".3f"),
            "SE": table["se"].map("{:.3f}".format),
            "t": (table["estimate"] / table["se"]).map("{:.2f}".format).str.replace("-", "−"),
            "df": table["df"].astype("str"),
            "p": table["p"].map(_p),
            f"In {unit} [95% CI]": with_interval(["size", "size_low", "size_high"], ".1f"),
        }
    )


def methods_sentence(effects: Effects) -> str:
    names = list(effects.property_axes.values())
    what = effects.title[0].lower() + effects.title[1:]
    if effects.binary:
        model = f"a logistic mixed model of {what}"
    else:
        model = f"a linear mixed model of log {what}"
    fixed = _joined(["group (control −0.5, dyslexia 0.5)", *effects.adjusted, *names])
    random = "random intercepts for subjects" + " and items (words)" * bool(effects.items)
    if names:
        people = _joined(["group", *effects.adjusted])
        fixed += f", and the interactions of each word property with {people}"
        random += " and uncorrelated by-subject slopes for the word properties"
    centred = " Predictors other than group were centred." * bool(names or effects.adjusted)
    items = f" on {effects.items:,} words" * bool(effects.items)
    for note in effects.notes:
        if note.kind == "sentences_sampled":
            items += " (a random {count:,} of {total:,} sentences)".format(**note.fields)
    return (
        f"We fitted {model} on {fixed}, with {random}, to {effects.observations:,} "
        f"{'simulated ' * effects.simulated}observations of {effects.subjects} subjects{items}, by "
        f"maximum likelihood{' (Laplace approximation)' * effects.binary} with gpboost, following "
        f"Sigrist (2022).{centred} Standard errors were corrected for the number of subjects, and "
        f"the group effect was tested by t with {effects.table.at[1, 'df']} degrees of freedom."
    )


def _p(p: float, below: str = "", exact: str = "") -> str:
    return f"{below}< .001" if p < 0.001 else exact + f"{p:.3f}".removeprefix("0")


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

"""What the name of a fact says about it."""

import re
import unicodedata

_WHOSE = r"((child|childs|subject|participant|pupil|student|current|chronological|chron) )?"
_WHEN = r"( (at|of) (time of )?(test|testing|recording|assessment|session|experiment))?"
_UNITS = {
    1: r"years?|yrs?|y|jahren?|j|ans|années|años|år|roky|let|лет|годы|годах|岁",
    12: r"months?|mths?|mos?|m|monaten?|mois|meses|måneder|měsíce|měsících|мес|месяцы|месяцах|月",
    365: r"days?|tagen?|jours|días|dage",
}
_UNIT = rf"( ?((in|en|i|v|в) )?({'|'.join(_UNITS.values())}))?"

# The whole name must match, since a reading age or a grade in maths is an outcome.
# "Class" is no grade, since it often holds the diagnosis.
GRADE = re.compile(
    _WHOSE
    + r"((school ?)?grade|school ?year|year group|(grade|year) (in|at|of) school|year level"
    + r"|klassenstufe|schuljahr|ročník|年级)( ?(level|number|num|no|nr))?"
    + _WHEN
)
AGE = re.compile(_WHOSE + r"(age|alter|âge|edad|alder|věk|возраст|年龄)" + _UNIT + _WHEN + _UNIT)


def names_grade(name: str) -> bool:
    return bool(GRADE.fullmatch(_words(name)))


def names_age(name: str) -> bool:
    return bool(AGE.fullmatch(_words(name)))


def units_per_year(name: str) -> int | None:
    """For the name of an age: 12 if it says months, and None if it gives no unit."""
    words = _words(name)
    for count, unit in _UNITS.items():
        if re.search(rf"( |age|alter|年龄)({unit})( |$)", words):
            return count
    return None


def _words(name: str) -> str:
    """`AgeInYears`, `age.in.years` and `Age (in years)` all become `age in years`."""
    name = unicodedata.normalize("NFKC", name).replace("'", "").replace("’", "")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))

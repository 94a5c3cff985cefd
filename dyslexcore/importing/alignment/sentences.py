"""Split a trial's words into sentences, in any language and without being told which."""

import re

import pandas as pd

# Latin and CJK, then Indic, Arabic and Urdu, Hebrew, Armenian, Ethiopic, Burmese and Khmer.
STOPS = ".!?‼⁇⁈⁉。！？．｡।॥؟۔׃։።፧။។"
GREEK_QUESTION = "[Ά-ώ][;\u037e]"
CLOSING = "[\"'”’»)）」』\\]]"
# These open a quotation in English or French, but close one in German and Czech.
CLOSING_IF_ATTACHED = "[“‘«‹›]"
OPENING = "\"'“‘„‚«»‹([¿¡"
DIRECTION_MARKS = "[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
ENDING = f"(?:[{STOPS}]|{GREEK_QUESTION})(?:{CLOSING}|{CLOSING_IF_ATTACHED})*$"

# The lists hold only what announces more to come. "etc." often ends a sentence, and so does what
# is a word in another language: Italian "sig." in Danish, Czech "prof." in French, Russian "им."
TITLES = frozenset(
    """Mr. Mrs. Ms. Dr. dr. Prof. St. Mt. Rev. Gov. Capt. Lt. Sgt. Hr. Fr. Frk. frk. Skt.
    Mme. Mmes. Mlle. MM. Ste. Sr. Sra. Srta. Dra. Dña. Sig. Dott. dott. Avv. Dhr. dhr. Mevr. mevr.
    Ing. Mgr. MUDr. JUDr. PhDr. проф. Проф. акад. डॉ. प्रो. د.""".split()
)
CONNECTIVES = frozenset(
    """e.g. i.e. cf. vs. viz. approx. incl. nr. ca.
    z.b. d.h. u.a. v.a. z.t. bzw. vgl. ggf. evtl. inkl. sog. bspw. zzgl.
    f.eks. bl.a. dvs. pga. jf. ifm. mht. t.ex. esim.
    např. tzv. tzn. tj. resp. popř. mj. sv. np. tzw. m.in.
    т.е. т.к. т.н. напр. ул. св. π.χ.
    p.ex. c.-à-d. p.ej. aprox. p.es. cfr. bijv. o.a. d.w.z. m.b.t. i.p.v. örn.""".split()
)
BEFORE_A_NUMBER = frozenset(
    """No. p. pp. s. fig. Fig. vol. Vol. Abb. Abs. Kap. kap. kl. kr. č. str. pág. pag. núm. blz.
    с. стр. рис. Feb. Aug. Sept. Oct. Nov. Dec.""".split()
)
# "hr. Jensen" and "г. Москва" go on, but after a number they are hours and a year.
UNLESS_AFTER_A_NUMBER = frozenset(["hr.", "г."])
NOT_INITIALS = frozenset("I. U.S. U.S.A. U.K. U.N. E.U. D.C. L.A. A.D. B.C. A.M. P.M. O.K.".split())
# German writes an ordinal with a stop, and the noun after it with a capital.
AFTER_AN_ORDINAL = frozenset(
    """Januar Februar März April Mai Juni Juli August September Oktober November Dezember
    Jahrhundert Jahrhunderts Klasse Geburtstag""".split()
)


def number_sentences(text: pd.DataFrame) -> pd.DataFrame:
    """Add `sentence` and `position` to trials in reading order."""
    words = text.get("word", pd.Series("", text.index)).fillna("").astype(object)
    words = words.str.replace(DIRECTION_MARKS, "", regex=True)
    by_trial = words.groupby(text["trial"])
    before, following = by_trial.shift(1).fillna(""), by_trial.shift(-1).fillna("")
    # A closing mark that is a word of its own ends the sentence in place of the stop before it.
    tail = words.where(~words.str.fullmatch(f"{CLOSING}+"), before + words)
    stops = tail.str.contains(ENDING) & ~following.str.fullmatch(f"{CLOSING}+")
    around = zip(stops, before, words, following, strict=True)
    ends = pd.Series([stop and not _goes_on(*three) for stop, *three in around], text.index, bool)
    number = ends.groupby(text["trial"]).cumsum() - ends + 1
    several = number.groupby(text["trial"]).transform("max") > 1
    text = text.assign(
        sentence=text["trial"].mask(several, text["trial"] + "_" + number.astype("str"))
    )
    return text.assign(position=text.groupby("sentence").cumcount() + 1)


def _goes_on(before: str, word: str, following: str) -> bool:
    """Tell whether the sentence continues although `word` has a stop."""
    before, word, next_letter = before.lstrip(OPENING), word.lstrip(OPENING), following[:1]
    # "z. B." may be one word with a space in it, or two words.
    spellings = (
        "".join(parts.lower().split()) for parts in (word, before + word, word + following)
    )
    return (
        # Georgian letters count as small, but no capital stands at the start of a sentence.
        (next_letter.islower() and next_letter.title() != next_letter)
        or word in TITLES
        or not CONNECTIVES.isdisjoint(spellings)
        or _is_initials(word)
        or (word in BEFORE_A_NUMBER and next_letter.isdigit())
        or (word in UNLESS_AFTER_A_NUMBER and not before[-1:].isdigit())
        or (word[:-1].isdigit() and len(word) <= 3 and following.rstrip(".,") in AFTER_AN_ORDINAL)
    )


def _is_initials(word: str) -> bool:
    letters_with_stops = re.fullmatch(r"(?:[^\W\d]\.-?)+", word)
    return bool(letters_with_stops) and word.isupper() and word not in NOT_INITIALS

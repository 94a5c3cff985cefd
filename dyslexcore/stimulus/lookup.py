"""Find a word in wordfreq's lists by wordfreq's rules, without its optional tokenisers."""

import gzip
import math
from functools import cache

import msgpack
import wordfreq
from langcodes import Language
from wordfreq.language_info import get_language_info
from wordfreq.numbers import digit_freq, smash_numbers
from wordfreq.preprocess import preprocess_text
from wordfreq.util import data_path

from dyslexcore.dataset.languages import base_code

# wordfreq's own nearest match would also give Basque the Spanish list, and Welsh the English one.
SHARED_LISTS = dict.fromkeys(("bs", "hr", "sr"), "sh")
LONGEST_MORPHEME = 12
# Nearly every syllable is listed, so any string could be spelt from them. Endings are common.
RAREST_ENDING = 1e-4


def list_for(language: str) -> str | None:
    """The code of the language's list, if wordfreq has one."""
    code = base_code(language)
    code = SHARED_LISTS.get(code, code)
    return code if code in wordfreq.available_languages() else None


def as_listed(word: str, code: str) -> str:
    """The word in the case, script and marks of the list `code`."""
    word = preprocess_text(word, Language.get(code))
    return simplified(word) if get_language_info(code)["lookup_transliteration"] else word


def word_share(word: str, code: str) -> float:
    """The word's share of running text, or 0 if the list `code` lacks it."""
    tokeniser = get_language_info(code)["tokenizer"]
    if tokeniser == "regex":
        return wordfreq.word_frequency(word, code)
    word = as_listed(word, code)
    # The Chinese list holds words, and the dataset has already said where its words end.
    if (share := _token_share(word, code)) or tokeniser == "jieba":
        return share
    shares = _morpheme_shares(word, code)
    return 1 / sum(1 / share for share in shares) if shares else 0  # wordfreq's rule for phrases


def simplified(chinese: str) -> str:
    return chinese.translate(_simplified_characters())


@cache
def _simplified_characters() -> dict[int, str]:
    """wordfreq's table. Its `simplify_chinese` cannot be imported without jieba."""
    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as packed:
        return msgpack.load(packed, strict_map_key=False)


def _token_share(token: str, code: str) -> float:
    """Numbers are listed by their shape, as 0000 for a year."""
    return wordfreq.get_frequency_dict(code).get(smash_numbers(token), 0) * digit_freq(token)


def _morpheme_shares(word: str, code: str) -> tuple[float, ...]:
    """The likeliest split into listed pieces: Korean and Japanese list stems and endings apart."""
    word = "".join(word.split())
    best: dict[int, tuple[float, ...]] = {0: ()}
    for end in range(1, len(word) + 1):
        splits = []
        for start in range(max(0, end - LONGEST_MORPHEME), end):
            share = _token_share(word[start:end], code)
            least = RAREST_ENDING if start and end - start == 1 else 0
            if start in best and share > least:
                splits.append((*best[start], share))
        if splits:
            best[end] = max(splits, key=math.prod)
    return best.get(len(word), ())

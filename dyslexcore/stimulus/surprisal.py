"""Each word's surprisal in nats, given the words before it in its trial."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModelForCausalLM

from dyslexcore.errors import InputError
from dyslexcore.messages import Note, Option
from dyslexcore.progress import Reporter
from dyslexcore.stimulus.hub import load_model, window_size
from dyslexcore.stimulus.text import Passage

REMEDY = Note(
    "{language_model_option} takes another name or a folder; {without_option} leaves it out.",
    kind="remedy",
    language_model_option=Option("language_model"),
    without_option=Option("without", "surprisal"),
)


class Surprisal:
    def __init__(self, name: str, report: Reporter) -> None:
        self.tokenizer, self.model = load_model(name, AutoModelForCausalLM, report, REMEDY)
        marks = (getattr(self.tokenizer, f"{kind}_token_id") for kind in ("bos", "cls", "eos"))
        self.start = next((mark for mark in marks if mark is not None), -1)
        if self.start < 0 or self._sees_ahead():
            raise InputError(
                "{name} is no causal language model with a start token. {remedy}",
                kind="not_a_causal_model",
                name=name,
                remedy=REMEDY,
            )

    def __call__(self, trials: Sequence[list[str]]) -> list[np.ndarray]:
        return [self._of_words(Passage.of(words)) for words in trials]

    def _of_words(self, passage: Passage) -> np.ndarray:
        tokens = self.tokenizer(passage.text, add_special_tokens=False, return_offsets_mapping=True)
        shares = passage.overlaps(tokens["offset_mapping"]).astype(float)
        # A token across two words is divided by its characters; a bare space joins the next word.
        for token in np.flatnonzero(shares.sum(axis=0) == 0):
            following = np.searchsorted(passage.spans[:, 0], tokens["offset_mapping"][token][0])
            shares[min(following, len(shares) - 1), token] = 1
        return (shares / shares.sum(axis=0)) @ self._of_tokens([self.start, *tokens["input_ids"]])

    @torch.inference_mode()
    def _of_tokens(self, tokens: list[int]) -> np.ndarray:
        """Past the first window, every token has at least half a window of context."""
        size, ids = window_size(self.tokenizer, self.model), torch.tensor(tokens)
        parts, done = [torch.empty(0)], 1
        while done < len(ids):
            start = 0 if done == 1 else done - size // 2
            window = ids[start : start + size]
            logits = self.model(window[None]).logits[0, done - start - 1 : -1]
            parts.append(functional.cross_entropy(logits, window[done - start :], reduction="none"))
            done = start + len(window)
        return torch.cat(parts).numpy()

    @torch.inference_mode()
    def _sees_ahead(self) -> bool:
        """BERT loads as a causal model too, and would see the word that it is to predict."""
        logits = self.model(torch.tensor([[self.start, 1], [self.start, 2]])).logits
        return not torch.allclose(logits[0, 0], logits[1, 0], atol=1e-3)

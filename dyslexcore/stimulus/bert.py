"""One contextual vector a word: the last four layers summed, the word's tokens averaged."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from dyslexcore.messages import Note, Option
from dyslexcore.progress import Reporter
from dyslexcore.stimulus.hub import load_model, window_size
from dyslexcore.stimulus.text import Passage

LAYERS = 4
TOKENS_AT_ONCE = 2048


class Embedder:
    def __init__(self, name: str, report: Reporter) -> None:
        remedy = Note(
            "{bert_option} takes another name or a folder.",
            kind="remedy",
            bert_option=Option("bert"),
        )
        self.tokenizer, self.model = load_model(name, AutoModel, report, remedy)

    def __call__(self, sentences: Sequence[list[str]]) -> list[np.ndarray]:
        passages = [Passage.of(list(map(self._visible, words))) for words in sentences]
        size = window_size(self.tokenizer, self.model)
        windows = self.tokenizer(
            [passage.text for passage in passages],
            truncation=True,
            max_length=size,
            stride=size // 2 - 2,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        vectors = [np.zeros((len(p.spans), self.model.config.hidden_size), "f4") for p in passages]
        # A word that several windows hold takes the one with all of it and most text around it.
        best = [[(0, 0)] * len(passage.spans) for passage in passages]
        owners, offsets = windows["overflow_to_sample_mapping"], windows["offset_mapping"]
        for at, states in enumerate(self._states(windows["input_ids"])):
            owner = owners[at]
            for word, shared in enumerate(passages[owner].overlaps(offsets[at])):
                if len(own := np.flatnonzero(shared)):
                    rank = (int(shared.sum()), int(min(own[0], len(states) - 1 - own[-1])))
                    if rank > best[owner][word]:
                        best[owner][word], vectors[owner][word] = rank, states[own].mean(axis=0)
        return vectors

    def _visible(self, word: str) -> str:
        """Tokenizers drop control characters, and a word of nothing else would get no token."""
        return word if self.tokenizer.tokenize(word) else self.tokenizer.unk_token

    @torch.inference_mode()
    def _states(self, windows: list[list[int]]) -> list[np.ndarray]:
        states = [np.empty(0)] * len(windows)
        waiting = sorted(range(len(windows)), key=lambda at: -len(windows[at]))
        while waiting:
            count = max(TOKENS_AT_ONCE // len(windows[waiting[0]]), 1)
            batch, waiting = waiting[:count], waiting[count:]
            padded = self.tokenizer.pad(
                {"input_ids": [windows[at] for at in batch]},
                padding_side="right",
                return_tensors="pt",
            )
            layers = self.model(**padded, output_hidden_states=True).hidden_states
            for at, summed in zip(batch, torch.stack(layers[-LAYERS:]).sum(0), strict=True):
                states[at] = summed[: len(windows[at])].numpy()
        return states

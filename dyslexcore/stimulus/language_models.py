"""What language models say about each word: BERT's vector, and a causal model's surprisal."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, AutoModelForCausalLM

from dyslexcore.errors import InputError
from dyslexcore.messages import Note, Option
from dyslexcore.progress import Reporter
from dyslexcore.stimulus.hub import load_model, window_size
from dyslexcore.stimulus.text import Passage

LAYERS = 4
TOKENS_AT_ONCE = 2048
SURPRISAL_REMEDY = Note(
    "{language_model_option} takes another name or a folder; {without_option} leaves it out.",
    language_model_option=Option("language_model"),
    without_option=Option("without", "surprisal"),
)


class Embedder:
    """Gives each word a vector: the last four layers summed, and the word's tokens averaged."""

    def __init__(self, name: str, report: Reporter) -> None:
        remedy = Note(
            "{bert_option} takes another name or a folder.",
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
        sentence_of, offsets = windows["overflow_to_sample_mapping"], windows["offset_mapping"]
        for at, states in enumerate(self._states(windows["input_ids"])):
            sentence = sentence_of[at]
            for word, shared in enumerate(passages[sentence].overlaps(offsets[at])):
                if len(tokens := np.flatnonzero(shared)):
                    rank = (int(shared.sum()), int(min(tokens[0], len(states) - 1 - tokens[-1])))
                    if rank > best[sentence][word]:
                        best[sentence][word], vectors[sentence][word] = (
                            rank,
                            states[tokens].mean(axis=0),
                        )
        return vectors

    def _visible(self, word: str) -> str:
        """Return the word, or the unknown token if the tokenizer would drop all its characters."""
        return word if self.tokenizer.tokenize(word) else self.tokenizer.unk_token

    @torch.inference_mode()
    def _states(self, windows: list[list[int]]) -> list[np.ndarray]:
        """Return each window's hidden states, as [token, dimension]."""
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


class Surprisal:
    """Gives each word's surprisal in nats, given the words before it in its trial."""

    def __init__(self, name: str, report: Reporter) -> None:
        self.tokenizer, self.model = load_model(
            name, AutoModelForCausalLM, report, SURPRISAL_REMEDY
        )
        marks = (getattr(self.tokenizer, f"{kind}_token_id") for kind in ("bos", "cls", "eos"))
        self.start = next((mark for mark in marks if mark is not None), -1)
        if self.start < 0 or self._sees_ahead():
            raise InputError(
                "{name} is no causal language model with a start token. {remedy}",
                name=name,
                remedy=SURPRISAL_REMEDY,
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
        """Return each later token's surprisal. Windows overlap by half."""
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
        """Return whether the model sees the word to predict, as BERT does if loaded as causal."""
        logits = self.model(torch.tensor([[self.start, 1], [self.start, 2]])).logits
        return not torch.allclose(logits[0, 0], logits[1, 0], atol=1e-3)

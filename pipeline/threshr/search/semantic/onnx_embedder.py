"""The built-in embedder: a sentence-transformer in ONNX form, from the Hugging Face Hub or a folder."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import regex

from threshr.errors import UsageError
from threshr.search.analysis import is_stop_word
from threshr.search.semantic.extra import extra_module
from threshr.search.semantic.model_files import TOKENIZER, find_model
from threshr.search.semantic.recipe import POOLINGS, read_recipe, unsupported
from threshr.settings import Settings

QUERY_TOKENS = 128
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_INPUTS: dict[str, Callable[[Any], Any]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(ids.size, dtype=ids.dtype)[None],
}
_OUTPUTS = ("sentence_embedding", "last_hidden_state", "token_embeddings")  # the best first


class OnnxEmbedder:
    def __init__(self, settings: Settings) -> None:
        onnxruntime, tokenizers = extra_module("onnxruntime"), extra_module("tokenizers")
        files, self._passage_tokens = find_model(settings.search.embedding_model), settings.search.embedding_tokens
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3  # each worker has one core
        try:
            self._session = onnxruntime.InferenceSession(str(files.graph), options, providers=["CPUExecutionProvider"])
            self._inputs = {one.name: np.int32 if "32" in one.type else np.int64 for one in self._session.get_inputs()}
            if unknown := self._inputs.keys() - _INPUTS.keys():
                raise unsupported(files, f'takes the input "{min(unknown)}"')
            outputs = [one.name for one in self._session.get_outputs()]
            self._output = next((name for name in _OUTPUTS if name in outputs), outputs[0])
            tokenizer = tokenizers.Tokenizer.from_file(files.folder / TOKENIZER)
            tokenizer.padding, tokenizer.truncation = None, None
            self._tokenizer = tokenizer.compile()
            is_pooled = self._states(list(self._tokenizer.encode("a").ids)).ndim == 1
            self._recipe = read_recipe(files, settings.search, is_pooled=is_pooled)
        except UsageError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            cause = f"search.embedding_model: the model cannot be loaded: {error}"
            raise UsageError(cause, f"download it again, or replace the files in {files.folder}.") from error

    def embed(self, texts: Sequence[str], *, is_query: bool) -> Any:
        """One text at a time. On a CPU that is the fastest, and a quantised model's result depends on its batch."""
        return np.array([self._pooled(self._states(self._token_ids(text, is_query))) for text in texts])

    def _token_ids(self, text: str, is_query: bool) -> list[int]:
        """The cost is in proportion to the tokens, so a passage that has too many is cut down to its telling words."""
        recipe = self._recipe
        prefix = recipe.query_prefix if is_query else recipe.passage_prefix

        def encoded(words: str) -> list[int]:
            return list(self._tokenizer.encode((prefix + words).lower() if recipe.lower_case else prefix + words).ids)

        allowed = (QUERY_TOKENS if is_query else self._passage_tokens) + (len(encoded("")) if prefix else 0)
        most, ids = min(allowed, recipe.max_tokens), encoded(text)
        if len(ids) > most and (gist := _gist(text)):
            ids = encoded(gist)
        return ids if len(ids) <= most else [*ids[: most - 1], ids[-1]]  # the last one marks the end

    def _states(self, token_ids: list[int]) -> Any:
        inputs = {name: _INPUTS[name](np.array([token_ids], kind)) for name, kind in self._inputs.items()}
        return self._session.run([self._output], inputs)[0][0]

    def _pooled(self, states: Any) -> Any:
        modes = self._recipe.poolings
        return np.concatenate([POOLINGS[mode](states) for mode in modes]) if modes else states


def _gist(text: str) -> str:
    """Each word once, without punctuation, numbers and English stop words."""
    distinct = {word.lower(): word for word in _WORD.findall(text)}
    return " ".join(word for key, word in distinct.items() if not key.isdigit() and not is_stop_word(key, "en"))

"""How a model wants its texts prepared and its output pooled, as its sentence-transformers files say."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from threshr.errors import UsageError
from threshr.search.semantic.model_files import ModelFiles
from threshr.settings import SearchSettings
from threshr.store.folder import crc32_of

MAX_TOKENS = 512
# From a row for each token to one vector. A cosine ignores length, so a sum serves for a mean.
POOLINGS: dict[str, Callable[[Any], Any]] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean": lambda states: np.average(states, axis=0, weights=np.arange(1, len(states) + 1)),
}
_OLDER_NAMES = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean", "weightedmean_tokens": "weightedmean"}
_DEFAULT_GRAPHS = (0xDF4D1C08, 0xD89D07A7)  # CRC-32s: the default model takes the mean, and has no file that says so
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")


class Recipe(NamedTuple):
    poolings: list[str]  # whose vectors are joined; none if the graph pools by itself
    query_prefix: str
    passage_prefix: str
    max_tokens: int
    lower_case: bool


def read_recipe(files: ModelFiles, settings: SearchSettings, *, is_pooled: bool) -> Recipe:
    """A setting overrules the files. `is_pooled` says that the graph itself gives one vector for a text."""
    modules = _read(files.folder / "modules.json") or []
    kinds = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    general = _read(files.folder / "config_sentence_transformers.json")
    reading = _read(files.folder / "sentence_bert_config.json")
    pooling = _read(files.folder / kinds.get("Pooling", "1_Pooling") / "config.json")
    prompts = general.get("prompts") or {}

    def prefix(setting: str, *names: str) -> str:
        named = (prompts[name] for name in (*names, general.get("default_prompt_name")) if prompts.get(name))
        return next(named, "") if setting == "auto" else setting

    recipe = Recipe(
        [] if is_pooled else _poolings(settings.embedding_pooling, pooling, files),
        prefix(settings.query_prefix, "query"),
        prefix(settings.passage_prefix, "document", "passage", "corpus"),
        min(reading.get("max_seq_length") or MAX_TOKENS, MAX_TOKENS),
        bool(reading.get("do_lower_case")),
    )
    if not is_pooled and (others := [kind for kind in kinds if kind not in _KNOWN_MODULES]):
        raise unsupported(files, f"has a {others[0]} layer that is not in its ONNX graph")
    if unknown := [mode for mode in recipe.poolings if mode not in POOLINGS]:
        raise unsupported(files, f'pools by "{unknown[0]}"')
    if not is_pooled and pooling.get("include_prompt") is False and (recipe.query_prefix or recipe.passage_prefix):
        raise unsupported(files, "leaves its prompt out of its pooling")
    if general.get("similarity_fn_name") not in (None, "cosine") and "Normalize" not in kinds:
        raise unsupported(files, f'compares vectors by "{general["similarity_fn_name"]}", and not by their cosine')
    return recipe


def unsupported(files: ModelFiles, why: str) -> UsageError:
    cause = f"search.embedding_model: the model in {files.folder} {why}, which threshr does not support."
    return UsageError(cause, "choose another model, or write an embedder for it.")


def _poolings(setting: str, pooling: dict[str, Any], files: ModelFiles) -> list[str]:
    named = pooling.get("pooling_mode") if setting == "auto" else setting
    flags = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if key.startswith("pooling_mode_") and on]
    if modes := [named] if isinstance(named, str) else named or [_OLDER_NAMES.get(flag, flag) for flag in flags]:
        return modes
    if crc32_of(files.graph) in _DEFAULT_GRAPHS:
        return ["mean"]
    cause = f"search.embedding_model: {files.folder} has no 1_Pooling/config.json that says how the model pools."
    raise UsageError(cause, "set search.embedding_pooling to what the model's card says: mean, cls or lasttoken.")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}

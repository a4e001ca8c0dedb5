"""Find a model's files, in a folder or on the Hugging Face Hub, and say which revision of it they are."""

from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from threshr.errors import UsageError
from threshr.search.semantic.extra import extra_module
from threshr.store.folder import crc32_of

TOKENIZER = "tokenizer.json"
PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
# The first is the smallest, and no slower.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CONFIGURATION = (
    "modules.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "*Pooling/config.json",
)
_LAST_DOWNLOAD = "config.json"  # so a cache that has it has the rest


class ModelFiles(NamedTuple):
    folder: Path
    graph: Path
    revision: str  # a commit of the Hub, or a checksum of a folder's files


def split_revision(name: str) -> tuple[str, str]:
    """`model@revision` in its parts. A folder's own name may hold that sign."""
    model, _, revision = name.rpartition("@")
    return (model, revision) if model and not Path(name).expanduser().is_dir() else (name, "")


def is_folder(model: str) -> bool:
    return model.startswith((".", "/", "~")) or Path(model).is_dir()


def find_model(name: str) -> ModelFiles:
    model, wanted = split_revision(name)
    folder = Path(model).expanduser() if is_folder(model) else _downloaded(model, wanted or PINNED.get(model, "main"))
    if not folder.is_dir():
        raise UsageError(f'search.embedding_model: there is no folder "{model}".', "give the folder's full path.")
    if not (graph := _graph_in(folder)):
        fix = f"name a model or a folder that has {TOKENIZER} and model.onnx or onnx/model.onnx."
        raise UsageError(f'search.embedding_model: "{model}" is no model in ONNX form.', fix)
    if not is_folder(model):
        return ModelFiles(folder, graph, folder.name)
    files = [
        *graph.parent.glob(f"{graph.name}*"),
        *(f for one in (TOKENIZER, *_CONFIGURATION) for f in folder.glob(one)),
    ]
    revision = f"{crc32(str([crc32_of(file) for file in sorted(files)]).encode()):08x}"
    if wanted and wanted != revision:
        cause = f'search.embedding_model: the files in "{model}" are not those that the pages were embedded with.'
        raise UsageError(cause, "give every machine the same files, and run `threshr index` to embed the pages anew.")
    return ModelFiles(folder, graph, revision)


def _graph_in(folder: Path) -> Path | None:
    found = next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)
    return found if (folder / TOKENIZER).is_file() else None


def _downloaded(model: str, revision: str) -> Path:
    """A model that is in the Hub's cache needs no network."""
    hub = extra_module("huggingface_hub")
    try:
        cached = hub.try_to_load_from_cache(model, TOKENIZER if model in PINNED else _LAST_DOWNLOAD, revision=revision)
        if isinstance(cached, str) and _graph_in(Path(cached).parent):
            return Path(cached).parent
        listed = hub.model_info(model, revision=revision)
        offered = [file.rfilename for file in listed.siblings or ()]
        graph = next((file for file in _GRAPHS if file in offered), _GRAPHS[-1])
        # A large model's weights lie beside its graph, under the graph's name and an ending.
        patterns = (f"{graph}*", *_CONFIGURATION, TOKENIZER, _LAST_DOWNLOAD)
        wanted = [file for one in patterns for file in offered if fnmatch(file, one)]
        for file in wanted:
            hub.hf_hub_download(model, file, revision=listed.sha)
        # Asked for by its name, so that the cache knows which commit that is.
        return Path(hub.hf_hub_download(model, wanted[-1] if wanted else TOKENIZER, revision=revision)).parent
    except Exception as error:  # the Hub's errors, and those of whichever HTTP client it uses
        reason = str(error).strip().partition("\n")[0]
        fix = "check the name and the network, or download the model and give its folder's full path."
        raise UsageError(f'search.embedding_model: "{model}" cannot be downloaded: {reason}', fix) from error

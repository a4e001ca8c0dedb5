"""Other models than the default: tiny ones, made here, in a folder or on a loopback stand-in for the Hub."""

import json
import os
import subprocess
import sys
from hashlib import sha1

import msgspec
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from sites import Handler, Reply
from threshr import Crawl, UsageError
from threshr.search.semantic import embedding
from threshr.settings import Settings

WORDS = ["?", "query", "passage", "rye", "oats", "cat", "feline"]
TABLE = np.eye(len(WORDS), dtype=np.float32)
TABLE[WORDS.index("feline")] = TABLE[WORDS.index("cat")]
MEAN = {"1_Pooling/config.json": {"pooling_mode": "mean"}}


def write_model(folder, files, table=TABLE, inputs=("input_ids",)):
    """Each word's state is its row of the table. The weights lie in a file of their own, as a large model's do."""
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", inputs[-1]], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, None]) for name in inputs],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [1, None, table.shape[1]])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    words = {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    for name, content in {"tokenizer.json": tokenizer, "config.json": {}, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    (folder / "model.onnx_data").unlink(missing_ok=True)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.onnx_data", size_threshold=0)
    return str(folder)


def words_in(model, text, is_query=False, **search):
    """The words whose states make up the text's vector."""
    settings = msgspec.convert({"search": {"embedding_model": model, **search}}, Settings)
    [vector] = embedding.embedded(settings, [text], is_query=is_query)
    return [WORDS[at % len(WORDS)] for at in np.flatnonzero(vector)]


@pytest.mark.parametrize(
    ("pooling", "words"),
    [
        ({"pooling_mode": "cls"}, ["rye"]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, ["rye"]),
        ({"pooling_mode": "lasttoken"}, ["cat"]),
        ({"pooling_mode_lasttoken": True}, ["cat"]),
        ({"pooling_mode_weightedmean_tokens": True}, ["rye", "oats", "cat"]),
        ({"pooling_mode": ["cls", "lasttoken"]}, ["rye", "cat"]),
    ],
)
def test_a_model_pools_as_either_format_says_unless_a_setting_overrules_it(tmp_path, pooling, words):
    model = write_model(tmp_path, {"1_Pooling/config.json": pooling})
    assert words_in(model, "rye oats cat") == words
    assert words_in(model, "rye oats cat", embedding_pooling="mean") == ["rye", "oats", "cat"]


def test_prompts_lower_case_and_positions_are_given_as_the_model_asks(tmp_path):
    prompts = {"prompts": {"query": "query ", "document": "passage "}}
    files = MEAN | {"config_sentence_transformers.json": prompts, "sentence_bert_config.json": {"do_lower_case": True}}
    model = write_model(tmp_path / "a", files)
    assert (words_in(model, "RYE", is_query=True), words_in(model, "rye")) == (["query", "rye"], ["passage", "rye"])
    assert words_in(model, "rye", passage_prefix="") == ["rye"]
    assert words_in(model, "rye", is_query=True, query_prefix="cat ") == ["rye", "cat"]
    by_position = write_model(tmp_path / "b", MEAN, inputs=("input_ids", "position_ids"))
    assert words_in(by_position, "cat cat cat") == WORDS[:3]


@pytest.mark.parametrize(
    ("files", "inputs", "cause"),
    [
        ({}, (), "set search.embedding_pooling"),
        ({"1_Pooling/config.json": {"pooling_mode": "latent"}}, (), 'pools by "latent"'),
        (MEAN | {"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2"}]}, (), "a Dense layer"),
        (MEAN | {"config_sentence_transformers.json": {"similarity_fn_name": "dot"}}, (), 'by "dot"'),
        (MEAN | {"modules.json": [7]}, (), "cannot be loaded"),
        (MEAN, ("task_id",), 'the input "task_id"'),
    ],
)
def test_a_model_that_would_run_otherwise_than_it_says_is_refused(tmp_path, files, inputs, cause):
    with pytest.raises(UsageError, match=cause):
        words_in(write_model(tmp_path, files, inputs=(*inputs, "input_ids")), "rye")


@pytest.fixture
def new_collection(tmp_path, slow):
    def create(model):
        (file := tmp_path / "pages.csv").write_text("id,text\na,cat\nb,rye\nc,oats\n")
        crawl = Crawl.create(tmp_path / "crawl", settings={"search.semantic": True, "search.embedding_model": model})
        crawl.add(file)
        return crawl

    return create


def test_a_model_whose_cosines_are_all_high_finds_no_page_for_nonsense(tmp_path, new_collection):
    table = np.hstack([TABLE, np.full((len(WORDS), 1), 2, np.float32)])  # unrelated words have 0.8
    table[0, 0] = 0  # and an unknown word has 0.89 with any other
    crawl = new_collection(write_model(tmp_path / "model", MEAN, table))
    assert [hit.url for hit in crawl.search("feline")] == ["doc:a"]
    assert crawl.search("zzzz yyyy").total == 0


def test_replaced_files_are_noticed_and_never_mixed_with_the_old_vectors(tmp_path, new_collection, monkeypatch):
    crawl = new_collection(write_model(tmp_path / "model", MEAN))
    write_model(tmp_path / "model", MEAN, TABLE[:, ::-1].copy())
    monkeypatch.setattr(embedding, "_loaded", {})  # as in a new process
    with pytest.raises(UsageError, match=r"(?s)not those that the pages were embedded with.*threshr index"):
        Crawl(crawl.folder).search("feline")
    assert crawl.reindex().embedded == 3
    assert [hit.url for hit in crawl.search("feline")] == ["doc:a"]


def test_a_crawl_keeps_to_its_commit_on_a_new_machine_after_the_model_has_moved_on(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(Handler, "do_HEAD", Handler.do_GET, raising=False)
    hub = serve({})

    def publish(commit, table):
        write_model(folder := tmp_path / commit, MEAN, table)
        files = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.*")}
        listing = json.dumps({"id": "us/tiny", "sha": commit, "siblings": [{"rfilename": name} for name in files]})
        for revision in ("main", commit):
            hub.pages[f"/api/models/us/tiny/revision/{revision}"] = Reply(listing)
            for name, content in files.items():
                headers = {"X-Repo-Commit": commit, "ETag": sha1(content).hexdigest(), "Connection": "close"}
                hub.pages[f"/us/tiny/resolve/{revision}/{name}"] = Reply(content, headers=headers)

    def run(machine, code):
        variables = os.environ | {"HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path / machine)}
        command = [sys.executable, "-c", f"from threshr import Crawl; {code}"]
        done = subprocess.run(command, env=variables, cwd=tmp_path, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    (tmp_path / "pages.csv").write_text("id,text\na,cat\nb,rye\n")
    publish("a" * 40, TABLE)
    settings = {"search.semantic": True, "search.embedding_model": "us/tiny"}
    run("first", f"Crawl.create('crawl', settings={settings}).add('pages.csv')")
    publish("b" * 40, TABLE[[0, 1, 2, 3, 4, 5, 3]])  # in which a feline is rye
    search = "print([hit.url for hit in Crawl('crawl').search('feline')])"
    assert run("second", search) == "['doc:a']\n"
    hub.pages.clear()
    assert run("second", search) == "['doc:a']\n"

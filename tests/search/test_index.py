"""The index follows the collection, and is made anew when it must be."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import prose

from salticid.store.folder import writing


def files(collection, pattern):
    found = list((collection.path / "index").glob(pattern))
    assert found
    return found


@pytest.mark.parametrize(
    "pattern", ["words-*/meta.json", "words-*/*.term", "words-*/*.idx", "anchors-*/*.json", "*.db"]
)
@pytest.mark.parametrize("harm", ["deleted", "cut", "overwritten"])
def test_a_damaged_index_is_rebuilt(senses, pattern, harm):
    collection = senses.collection
    collection.index()
    before = senses.find("bill")
    collection.close()
    for path in files(collection, pattern):
        content = path.read_bytes()
        path.unlink()
        if harm != "deleted":
            path.write_bytes(content[: len(content) // 2] if harm == "cut" else b"?" * len(content))
    assert sorted(senses.find("bill -nothing")) == sorted(before)
    collection.index()
    assert senses.find("legislation")[0] == "senate"


def test_a_missing_index_is_rebuilt(senses):
    shutil.rmtree(senses.collection.path / "index")
    assert senses.find("heron")[0] == "heron"


def test_a_changed_page_is_found_by_its_new_words_alone(senses):
    senses.collection.index()
    senses.put({"senate": "Kelp grows in cold water."})
    assert senses.find("kelp") == ["senate"]
    assert "senate" not in senses.find("parliament legislation")


def test_index_resumes_where_it_was_stopped(corpus):
    corpus.put({f"p{n}": prose(n) for n in range(200)})

    def stop_midway(step, done, total):
        if step == "meaning" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        corpus.collection.index(on_progress=stop_midway)
    assert 0 < corpus.collection.index() < 200
    assert corpus.collection.index() == 0
    assert corpus.collection.index(rebuild=True) == 200


def test_searching_and_embedding_go_on_beside_a_writer(senses):
    with writing(senses.collection.path):
        assert senses.collection.index() == 11
        assert senses.find("legislation")[0] == "senate"
        assert senses.collection.index(rebuild=True) == 11
        assert senses.find("legislation")[0] == "senate"


def test_threads_may_search_at_once(senses):
    queries = ["heron", "finch", "senate", "tern"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [found[0] for found in pool.map(senses.find, queries)] == queries


def test_status_loads_no_heavy_library(senses):
    script = (
        "import sys, salticid\n"
        "with salticid.Collection(sys.argv[1]) as collection: collection.status()\n"
        "print({'numpy', 'truststore', 'onnxruntime'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, senses.collection.path]
    assert subprocess.check_output(command, text=True) == "set()\n"

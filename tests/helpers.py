"""Generated corpora and utilities that the tests share."""

import io
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

import embedlab
from embedlab.corpus.build import build_corpus
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.documents import Document, create_document_source
from embedlab.corpus.preparation import Preparation
from embedlab.methods import get_method

_TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
GENSIM_UNCLOSED_FILE = "ignore:unclosed file .*glove:ResourceWarning"  # with no_header, gensim reopens and leaks it
GROUPS = ["fruit", "tool", "beast", "town"]
CS224N_TEXT = "all that glitters is not gold\nall is well that ends well"
CS224N_COUNTS = {  # the text's co-occurrence counts with a window of 1, from Stanford's CS224N
    "<END>": "0000010001",
    "<START>": "0020000000",
    "all": "0200001010",
    "ends": "0000000011",
    "glitters": "0000001010",
    "gold": "1000000100",
    "is": "0010100101",
    "not": "0000011000",
    "that": "0011100001",
    "well": "1001001010",
}


def build_test_corpus(*texts, **preparation):
    """Return a Corpus outside any workspace, with one document for each of `texts`."""
    source = create_document_source([Document(text, {"file": str(index)}) for index, text in enumerate(texts)])
    return build_corpus(source, Preparation(**preparation), Path(tempfile.mkdtemp(dir=_TEMPORARY_DIRECTORY.name)))


def list_passages(corpus: Corpus):
    return [corpus.get_passage_words(passage) for passage in range(corpus.text.passage_count)]


def list_tokens(corpus: Corpus):
    return [corpus.text.words[word_id] for word_id in corpus.text.ids]


def create_zip(files):
    """Return the bytes of a zip archive of `files`, which maps names to contents."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def add_files(directory, files, **options):
    """Write `files` into a new subdirectory of `directory` and add it. Return the corpus and its record."""
    root = Path(tempfile.mkdtemp(dir=directory))
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    record = embedlab.add(root, name=root.name, **options)
    return embedlab.Workspace().load_corpus(record), record


def generate_grouped_text(line_count=1500, words_per_group=15, seed=0):
    """Return a text in which each line uses one of GROUPS, so a word's neighbours should be in its own group."""
    rng = np.random.default_rng(seed)
    return "\n".join(
        " ".join(f"{GROUPS[line % len(GROUPS)]}{number}" for number in rng.integers(words_per_group, size=12))
        for line in range(line_count)
    )


def generate_labelled_texts(count=200, seed=0):
    """Return texts and their labels. Each text slightly favours the words of the group that its label names."""
    rng, texts, labels = np.random.default_rng(seed), [], []
    for index in range(count):
        labels.append(GROUPS[index % 2])
        groups = rng.choice([labels[-1], *GROUPS], 40)
        texts.append("\n".join(" ".join(f"{group}{n}" for n in rng.integers(60, size=6)) for group in groups))
    return texts, labels


def get_group(word):
    return word.rstrip("0123456789")


def train_method(view, method_name, progress=lambda update: None, **overrides):
    """Train on `view` with the method's defaults and dim=16, except for `overrides`, and store nothing."""
    method = get_method(method_name)
    settings = method.resolve_settings(overrides, token_count=len(view.ids), vocabulary_size=len(view.words), dim=16)
    return method.train(view, settings, progress)


def compute_numeric_gradient(loss, array, step=1e-5):
    """Return the central-difference gradient of `loss()` in `array`, which is perturbed in place and restored."""
    gradient = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        original = array[index]
        array[index] = original + step
        gradient[index] = loss()
        array[index] = original - step
        gradient[index] = (gradient[index] - loss()) / (2 * step)
        array[index] = original
    return gradient


def wait_until(predicate, timeout=240):
    """Return the predicate's first true value. The timeout, in seconds, allows for compilation."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.02)
    return result

"""The shell commands that read and prepare a text corpus again."""

import shlex
from dataclasses import asdict

from embedlab.base.flags import format_flags
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.reading.unwrap import UNWRAPPED_NOTE
from embedlab.corpus.samples import load_samples
from embedlab.kinds.contract import CorpusInfo


def format_setup_commands(record: CorpusInfo, corpus: Corpus, min_count: int, label: str | None) -> str:
    """Implement `CorpusKind.format_setup_commands` for text."""
    name_flags = format_flags({"name": record.name})
    lines, flags = _format_preparation(corpus.preparation)
    if any(file.format for file in corpus.files):
        flags += _format_reading_flags(corpus) + format_flags({"min_count": min_count, "label_column": label})
        return "\n".join([*lines, shlex.join(["embedlab", "add", "FILES", *name_flags, *flags])])
    if not record.sample:
        lines += ["# SOURCE is the sample, or the texts that were added in Python."]
        lines += [shlex.join(["embedlab", "prepare", "SOURCE", *name_flags, *flags])]
    sample = load_samples().get(record.sample or "")
    if min_count != corpus.suggest_min_count() or (sample and sample.label != label):
        lines += [f"# On the Corpus page, set the minimum count to {min_count} and the label to {label!r}."]
    return "\n".join(lines)


def _format_preparation(preparation: Preparation) -> tuple[list[str], list[str]]:
    """Return the commands that write the word lists, and the flags that differ from the defaults."""
    defaults = asdict(Preparation())
    options = {name: value for name, value in asdict(preparation).items() if value != defaults[name]}
    lines = []
    for name in ("stop_words", "dictionary", "aliases"):
        if entries := options.get(name):
            options[name] = f"{name}.txt"
            entries = [entry if isinstance(entry, str) else " = ".join(entry) for entry in entries]
            lines.append(f"printf '%s\\n' {shlex.join(entries)} > {name}.txt")
    return lines, format_flags(options)


def _format_reading_flags(corpus: Corpus) -> list[str]:
    """Return the flags that read the files as they were read, whether that was specified or detected."""
    files = [file for file in corpus.files if file.rows]
    options: dict[str, object] = {name: value for file in files[:1] for name, value in file.options.items()}
    options |= {"label_column": None, "keep_lines": None}  # the label may have changed since
    for name in ("text_column", "encoding"):
        values = {getattr(file, name) for file in files} - {"", "ascii"}
        options[name] = values.pop() if len(values) == 1 else None
    was_unwrapped = any(UNWRAPPED_NOTE in file.notes for file in files)
    return format_flags(options) + ["--keep-lines"] * (not was_unwrapped)

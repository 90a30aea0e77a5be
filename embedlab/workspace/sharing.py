"""Redact the host's shared records for visitors."""

import re
from collections.abc import Callable
from dataclasses import replace

from embedlab.workspace.records import CorpusRecord, ModelRecord, Record

PRIVATE_MODEL = "a private model"
_PCA_SOURCE_KEY = "narrowed from"


def is_sample(record: object) -> bool:
    return isinstance(record, CorpusRecord) and record.sample is not None


def redact_record[R: Record](record: R, is_shared_name: Callable[[str], bool]) -> R:
    """Return `record` without the names of private items. `is_shared_name` tests the name of a model."""
    if isinstance(record, CorpusRecord) and record.sample and re.fullmatch(rf"{record.sample}-\d+", record.name):
        return replace(record, name=record.sample)  # the suffix would reveal a private item with the sample's name
    if not isinstance(record, ModelRecord):
        return record
    started_from, notes, settings = record.started_from, record.notes, record.settings
    if started_from and not is_shared_name(started_from):
        pattern = rf"(?:(?<=starting from )|(?<=It continues )){re.escape(started_from)}"
        started_from, notes = PRIVATE_MODEL, [re.sub(pattern, PRIVATE_MODEL, note) for note in notes]
    if _PCA_SOURCE_KEY in settings and not is_shared_name(settings[_PCA_SOURCE_KEY]):
        settings = settings | {_PCA_SOURCE_KEY: PRIVATE_MODEL}
    return replace(record, started_from=started_from, notes=notes, settings=settings)

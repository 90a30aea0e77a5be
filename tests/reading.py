"""Read one file through the readers, without building a corpus."""

import io
import re
from pathlib import Path

from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.contract import InputFile, ReadingOptions
from embedlab.corpus.reading.files import create_file_source
from embedlab.corpus.reading.readers import get_reader
from embedlab.corpus.reading.streams import ByteCounter

TEXT_INPUTS = Path(__file__).parent / "inputs" / "text"


class ReadResult:
    """`texts` has each document's words, with "|" between its lines."""

    def __init__(self, report, documents):
        self.report, self.metadata, raw_texts = report, [], []
        for text, fields in documents:
            if fields is not None:
                self.metadata.append({name: value for name, value in fields.items() if value})
                raw_texts.append("")
            raw_texts[-1] += text
        lines = [[" ".join(re.findall(r"\w+(?:['-]\w+)*", line)) for line in text.split("\n")] for text in raw_texts]
        self.texts = [" | ".join(filter(None, each)) for each in lines]
        self.notes = "; ".join(report.notes)


def read_file(directory, name, content, **options):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    results = [ReadResult(*file) for file in create_file_source([(name, path)], ReadingOptions(**options)).files]
    assert len(results) == 1
    return results[0]


def read_directly(format_name, data):
    """Call the reader itself, so that an unexpected exception is not converted to a reason in the report."""
    file = InputFile(io.BytesIO(data), FileReport(""), ReadingOptions(), ByteCounter())
    return ReadResult(file.report, get_reader(format_name).read_documents(file))

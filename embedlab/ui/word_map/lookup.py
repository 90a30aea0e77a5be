"""The JSON result that the map and its panel display for a clicked or typed word."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from embedlab.embedding.embedding import Embedding
from embedlab.queries.examples import choose_examples
from embedlab.queries.maps import WordMap
from embedlab.queries.unknown_words import explain_unknown_word
from embedlab.reports.spreadsheet import iter_csv_blocks
from embedlab.studies.stability import load_neighbour_stability
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

MAX_SUGGESTIONS, NEIGHBOUR_COUNT = 4, 10
COSINE_COLUMN = {"name": "Cosine", "help": "1: used alike. 0: unrelated."}
COUNT_COLUMN = {"name": "Count", "help": "Occurrences in the corpus. The vectors of rare words are less reliable."}
ROW_COLUMN = {"name": "Row", "help": "Its position in the vocabulary, which is usually sorted by frequency."}


def look_up_word(
    workspace: Workspace, model: ModelRecord, word_map: WordMap, query: str, stability_status: str
) -> dict[str, Any]:
    """Return the position and neighbours of `query` on `word_map`, or a message and suggestions if it has none.

    An empty `query` stands for the model's first example. `stability_status` is passed through to the panel.
    """
    embedding, query = word_map.embedding, query.strip(" ")[:200]
    example_words = choose_examples(workspace, model).words
    row = embedding.get_row(query or example_words[0])
    result: dict[str, Any] = {"query": query, "word": query, "isKnown": row is not None, "position": None}
    result |= {"neighbours": [], "stability": stability_status, "suggestions": example_words[:MAX_SUGGESTIONS]}
    if row is None and embedding.compute_oov_vector(query) is None:
        spellings = embedding.suggest_spellings(embedding.preparation.normalise_query(query))
        message = (
            f"{explain_unknown_word(workspace, model, query)} {'Did you mean:' if spellings else 'Try one of these:'}"
        )
        return result | {"message": message, "suggestions": spellings or example_words}
    if row is None:
        result["message"] = "An out-of-vocabulary word, built from its character n-grams."
    else:
        candidates = dict.fromkeys([*embedding.list_variants(row), *example_words])
        result["word"] = embedding.spellings[row]
        result["suggestions"] = [other for other in candidates if other != result["word"]][:MAX_SUGGESTIONS]
        if embedding.is_zero[row]:
            return result | {"message": f"The vector of “{result['word'][:40]}” is all zeros, so it has no neighbours."}
    word, neighbours = result["word"], embedding.find_neighbours(result["word"], NEIGHBOUR_COUNT)
    rows = [embedding.row_by_word[neighbour.word] for neighbour in neighbours]
    rows.insert(0, rows[0] if row is None else row)  # an out-of-vocabulary word is drawn at its nearest neighbour
    centre, *items = (
        dict[str, Any](word=embedding.spellings[item_row], index=int(word_map.point_indices[item_row]), position=point)
        for item_row, point in zip(rows, word_map.locate_rows(rows), strict=True)
    )
    for item, neighbour, item_row in zip(items, neighbours, rows[1:], strict=True):
        count_or_row = item_row + 1 if neighbour.count is None else neighbour.count
        item["cells"] = [f"{neighbour.similarity:.3f}", f"{count_or_row:,}"]
    columns = list_columns(embedding)
    neighbour_words = [neighbour.word for neighbour in neighbours]
    if row is not None and (
        stability := load_neighbour_stability(workspace, model, embedding.words[row], neighbour_words)
    ):
        columns.append({"name": "Stays", "help": f"In how many of {stability[0].runs} runs it is in the top ten."})
        for item, score in zip(items, stability, strict=True):
            item["cells"].append(f"{score.stays}/{score.runs}")
            item |= {"verdict": score.verdict, "tooltip": f"{score.verdict.capitalize()}. Cosine {score.span}."}
    csv_url = f"/api/models/{model.id}/neighbours.csv?{urlencode({'word': word})}"
    return result | centre | {"word": word, "neighbours": items, "columns": columns, "csvUrl": csv_url}


def list_columns(embedding: Embedding) -> list[dict[str, str]]:
    return [COSINE_COLUMN, ROW_COLUMN if embedding.counts is None else COUNT_COLUMN]


def format_neighbours_csv(embedding: Embedding, word: str) -> Iterator[bytes]:
    rows = [(embedding.get_spelling(neighbour), *values) for neighbour, *values in embedding.find_neighbours(word)]
    return iter_csv_blocks(["word", "cosine", "count"], rows)

"""GML, through networkx."""

import re
from collections.abc import Iterator

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.attributes import iter_networkx_edges
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader, check_depth

_TOKEN = re.compile(r'"[^"]*+"|#.*|\bgraph\s*+\[|[\[\]]|(?<![\w.])\d++(?=[eE][-+]?\d)|\b(?:NaN|Inf)\b')
_START = re.compile(r"(?:\s*+(?:#|Creator\b|Version\b).*+)*+\s*+graph\s*\[", re.IGNORECASE)


def read_edges(file: GraphFile) -> Iterator[Edge]:
    import networkx

    try:
        graph = networkx.parse_gml(_normalise_text(file.read_text()).split("\n"), label=None)
    except networkx.NetworkXError as error:
        raise EmbedlabError(f"it is not valid GML ({str(error)[:100]})") from None
    return iter_networkx_edges(file, graph)


def _normalise_text(text: str) -> str:
    """Check the nesting of `text`, and rewrite what other programs write but networkx rejects or misreads."""
    depth = 0

    def replace_token(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[0]
        if token[0] == '"':
            return token.replace("\n", " ") + "\n" * token.count("\n")
        if token[0] == "#":
            return ""
        if token[-1] in "[]":
            depth += 1 if token[-1] == "[" else -1
            check_depth(depth)
            return f"{token} multigraph 1 " if token[0] == "g" and depth == 1 else token  # allows parallel edges
        return f"{token}.0" if token[0].isdigit() else token.upper()  # igraph's 1e-05 would be read as 1

    return _TOKEN.sub(replace_token, text)


READER = GraphReader("GML", read_edges, (".gml",), _START.match)

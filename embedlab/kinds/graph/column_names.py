"""What the names in an edge list's header say about its columns."""

import re

MAX_COLUMNS = 100  # later columns of an edge list are not examined
_ENDPOINT_PAIRS = (
    "source target,from to,src dst,src dest,src tgt,source destination,origin destination,origin dest,u v,i j,"
    "head tail,start end,citing cited,follower followee,follower followed,follower following,sender receiver,"
    "sender recipient,caller callee,parent child,user friend,ego alter,"
    "node neighbour,node neighbor,起点 终点,源 目标"
)
_NUMBERED_STEMS = "node id vertex user person name 节点"  # as in node1 and node2, or user_a and user_b
_ACTOR_NAMES = "user customer visitor reviewer reader author actor student member person 用户"
_ITEM_NAMES = "item product film movie book song track artist game business paper article course event tag 商品"
_QUALIFIER = re.compile(r"source|target|from|src|dst|^to|to$|\d+|_[abxy]$|[\W_]")
_TIME_NAME = re.compile(r"time|date|year|^(?:ts?|day|month|when|epoch)$|(?:ed|_)at$|时间|日期")


def simplify_name(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def get_stem(name: str) -> str:
    """Return what the column `name` identifies, such as "user" for "User ID"."""
    name = simplify_name(name)
    return name.removesuffix("id").removesuffix("node") or name


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.search(simplify_name(name)))


def find_endpoint_columns(header: list[str]) -> tuple[int, int] | None:
    """Return the columns of `header` that are named as two ends of an edge within one node set."""
    stems = list(map(get_stem, header[:MAX_COLUMNS]))
    pairs = [pair.split() for pair in _ENDPOINT_PAIRS.split(",")]
    pairs += [[stem + a, stem + b] for stem in _NUMBERED_STEMS.split() for a, b in ("12", "ab")]
    return next(((stems.index(a), stems.index(b)) for a, b in pairs if a in stems and b in stems), None)


def find_bipartite_columns(header: list[str]) -> tuple[int, int] | None:
    """Return the columns of `header` that are named as two different node sets, such as users and films."""
    stems = [get_stem(name).removesuffix("name").removesuffix("s") for name in header[:MAX_COLUMNS]]
    actor, item = (
        next((column for column, stem in enumerate(stems) if stem in names.split()), None)
        for names in (_ACTOR_NAMES, _ITEM_NAMES)
    )
    return None if actor is None or item is None else (min(actor, item), max(actor, item))


def is_same_node_set(first_name: str, second_name: str) -> bool:
    """Return True if the two column names differ only in a qualifier, as protein1 and protein2 do."""
    first, second = (_QUALIFIER.sub("", name.lower()) for name in (first_name, second_name))
    return first == second or max(len(first), len(second)) < 2 or bool(find_endpoint_columns([first_name, second_name]))

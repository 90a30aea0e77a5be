"""Validate Redis URLs and describe Redis errors, without quoting any part of a password."""

from urllib.parse import parse_qs, urlsplit

import redis

from embedlab.base.errors import EmbedlabError

_ENCODING_HINT = (
    "Percent-encode the password's punctuation: # is %23, / is %2F, ? is %3F, @ is %40, [ is %5B, ] is %5D, "
    "& is %26 and % is %25."
)


def validate_redis_url(url: str) -> None:
    """Raise EmbedlabError if redis-py would reject `url`, or take part of its password for another component."""
    if not _is_valid_url(url):
        raise EmbedlabError(f"A Redis URL looks like redis://:PASSWORD@HOST:6379/0. {_ENCODING_HINT}")


def describe_redis_error(error: redis.RedisError) -> str:
    """Return a one-line message for `error`."""
    if isinstance(error, redis.AuthenticationError):
        reason = f"the user name or password is missing or wrong. {_ENCODING_HINT}"
    elif isinstance(error, redis.ConnectionError | redis.TimeoutError):
        reason = str(error)
    else:  # the server's reply may quote the command's arguments, which include the password
        reason = f"it rejected a command ({type(error).__name__}). embedlab needs write access to Redis 7.2 or later."
    return f"Redis cannot be used: {reason}"


def _is_valid_url(url: str) -> bool:
    try:
        url.encode()
        parts = urlsplit(url)
        parse_qs(parts.query, strict_parsing=True)
        redis.ConnectionPool.from_url(url).make_connection()  # checks the options, and opens no socket
    except ValueError, TypeError, redis.RedisError:  # their messages quote the URL
        return False
    # A / or ? in the password ends the authority early, which leaves the @ in the path or the query.
    is_truncated = bool(parts.netloc) and "@" in parts.path + parts.query
    return "#" not in url and not is_truncated

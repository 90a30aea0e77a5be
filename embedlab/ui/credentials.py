"""A classroom's passcode and host key, and the signed cookies that prove that a browser has supplied one."""

import hashlib
import hmac
import os
import secrets
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.workspace.files import read_typed_json, write_json
from embedlab.workspace.workspace import HOST

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1", "[::1]"]
CLASSROOM_VARIABLE, PASSCODE_VARIABLE = "EMBEDLAB_CLASSROOM", "EMBEDLAB_PASSCODE"
MIN_PASSCODE_LENGTH = 8
_PASSCODE_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # without characters that look alike


def is_classroom() -> bool:
    return bool(os.environ.get(CLASSROOM_VARIABLE)) or st.get_option("server.address") not in LOOPBACK_HOSTS


@dataclass(frozen=True)
class Credentials:
    passcode: str
    host_key: str

    @property
    def cookie_name(self) -> str:
        """A name that is unique to this classroom, since cookies ignore the port and a machine may serve two."""
        return f"embedlab-{self._sign_token('name', '')[:8]}"

    def issue_cookie(self, passcode: str, cookie: str) -> str | None:
        """Return a cookie if `passcode` is the passcode or the host key. A previous `cookie` keeps its identity."""
        if _is_equal(passcode.strip(), self.host_key):
            return self._create_cookie(HOST)
        if not _is_equal(_normalise_passcode(passcode), _normalise_passcode(self.passcode)):
            return None
        if self.identify_owner(cookie):
            return cookie
        token, signature, *_ = [*cookie.split("."), ""]
        is_returning = _is_equal(signature, self._sign_token(token, ""))
        return self._create_cookie(token if is_returning else secrets.token_hex(16))

    def identify_owner(self, cookie: str) -> str | None:
        """Return the workspace owner that `cookie` authenticates, or None if it is invalid."""
        token = cookie.partition(".")[0]
        if not _is_equal(cookie, self._create_cookie(token)):
            return None
        return HOST if token == HOST else hashlib.sha256(token.encode()).hexdigest()[:16]

    def _create_cookie(self, token: str) -> str:
        """Join `token`, a signature that proves its origin, and one that is valid only for the current passcode."""
        passcode = "-" if token == HOST else self.passcode
        return f"{token}.{self._sign_token(token, '')}.{self._sign_token(token, passcode)}"

    def _sign_token(self, token: str, passcode: str) -> str:
        return hmac.new(self.host_key.encode(), f"{token}.{passcode}".encode(), "sha256").hexdigest()[:32]


@cache
def load_credentials(root: Path) -> Credentials:
    """Load or create the credentials of the workspace at `root`. They persist, so cookies survive a restart."""
    path = root / "classroom.json"
    passcode = "-".join("".join(secrets.choice(_PASSCODE_ALPHABET) for _ in range(3)) for _ in range(3))
    stored = read_typed_json(path, Credentials) if path.exists() else Credentials(passcode, secrets.token_urlsafe(24))
    credentials = Credentials(os.environ.get(PASSCODE_VARIABLE) or stored.passcode, stored.host_key)
    if (length := len(_normalise_passcode(credentials.passcode))) < MIN_PASSCODE_LENGTH:
        raise EmbedlabError(f"A passcode needs at least {MIN_PASSCODE_LENGTH} letters or digits, not {length}.")
    write_json(path, asdict(credentials), secret=True)
    return credentials


def _normalise_passcode(passcode: str) -> str:
    return "".join(filter(str.isalnum, passcode)).lower()


def _is_equal(actual: str, expected: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(actual.encode(), expected.encode())

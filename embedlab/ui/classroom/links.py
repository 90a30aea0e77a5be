"""The server's URLs, for the class and for the host."""

import ipaddress
import socket
from urllib.parse import quote

import psutil
import streamlit as st

from embedlab.ui.credentials import load_credentials
from embedlab.ui.identity import get_host_workspace

_WILDCARD_ADDRESSES = (None, "", "0.0.0.0", "::")


def get_local_address() -> str:
    """Return the address at which this machine reaches its own server."""
    address = st.get_option("server.address")
    return "localhost" if address in (*_WILDCARD_ADDRESSES, "127.0.0.1") else address


def format_class_link() -> str:
    """Return the URL, with the passcode, at which other machines reach the server."""
    address = st.get_option("server.address")
    if address in _WILDCARD_ADDRESSES:
        entries = (entry for interface in psutil.net_if_addrs().values() for entry in interface)
        ips = (ipaddress.ip_address(entry.address) for entry in entries if entry.family == socket.AF_INET)
        address = str(next((ip for ip in ips if not (ip.is_loopback or ip.is_link_local)), socket.gethostname()))
    return f"{format_base_url(address)}/?passcode={quote(load_credentials(get_host_workspace().root).passcode)}"


def format_host_link() -> str:
    """Return the local URL that logs in with the host key."""
    return f"{format_base_url(get_local_address())}/?passcode={load_credentials(get_host_workspace().root).host_key}"


def format_base_url(address: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{address}]' if ':' in address else address}:{st.get_option('server.port')}"

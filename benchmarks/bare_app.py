"""The baseline for pages.py: a minimal Streamlit app."""

import streamlit as st

st.header(f"Switched {'on' if st.toggle('Switch') else 'off'}")

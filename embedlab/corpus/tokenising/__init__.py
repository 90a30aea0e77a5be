"""Tokenise the stored text and encode it as token ids."""

"""Files, uploads and downloads become stored corpora and models."""

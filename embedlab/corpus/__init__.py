"""Read files into documents, tokenise them, and encode the tokens as int32 indices into a vocabulary."""

"""Whether the rule n > 8.33 ln N holds on a corpus."""

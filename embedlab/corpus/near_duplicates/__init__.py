"""Group texts that are copies of each other, so that a split can keep each group on one side."""

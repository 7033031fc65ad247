"""A prior on direction, from what columns are called and what their values look like."""

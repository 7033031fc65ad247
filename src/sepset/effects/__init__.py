"""By how much: the strength of each edge, and the effect of setting a column."""

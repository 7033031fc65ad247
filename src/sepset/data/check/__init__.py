"""From cells to a typed table, and what was done to each column."""

"""The stage that mends the graph of a score with the flexible test."""

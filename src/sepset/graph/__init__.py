"""Graphs, background knowledge, d-separation, equivalence classes, metrics and file formats."""

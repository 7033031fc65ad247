"""Searches for the whole graph, and their result."""

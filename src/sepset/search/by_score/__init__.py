"""Searches for a graph that weigh a score."""

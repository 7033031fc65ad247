"""Searches for a graph that ask tests."""

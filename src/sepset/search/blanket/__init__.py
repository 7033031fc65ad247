"""Searches for the Markov blanket of one target."""

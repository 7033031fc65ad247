"""Searches, and what they share: methods, plans, evidence and orientation."""

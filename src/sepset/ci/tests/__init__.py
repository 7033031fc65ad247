"""One file per test."""

"""The one way from options to a result."""

"""The study behind P3PC: how many tests a screen on large sets saves PC."""

"""What tests and scores share: moments, features, counts and tails."""

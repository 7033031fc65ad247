"""The one estimator: a regression whose terms are chosen to predict the cause, and then the outcome."""

"""The study behind IPC-MB: three searches for a Markov blanket, against one another and PC."""

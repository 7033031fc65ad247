"""What is searched: each role of the rows is a step from one `Design` to the next."""

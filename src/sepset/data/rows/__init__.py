"""What the rows are: environments, units and steps of time."""

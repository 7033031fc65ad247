"""Series and panels: from stamps to steps, and from steps to a table of lagged copies."""

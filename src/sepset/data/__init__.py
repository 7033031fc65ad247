"""Files and frames become one typed Table here."""

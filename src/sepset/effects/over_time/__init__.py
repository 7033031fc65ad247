"""What follows a change, step by step, in a series or a panel."""

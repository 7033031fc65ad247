"""Pictures, the HTML report, and writing a result to a file of any format."""

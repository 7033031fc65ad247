"""The search by score for hidden causes: annealing over arrows and links."""

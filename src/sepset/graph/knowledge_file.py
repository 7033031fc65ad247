from sepset.graph.reading import read_knowledge

__all__ = ["read_knowledge"]

"""The formats of graph files, one to a module.

Each format's module has `parse(text)`. Those that are written also have `render(graph, values)`,
`name_fault(name)`, which says what about a name the format cannot hold, and `HOLDS`: a PAG, lags, or both.
"""

"""Tables with known answers: seeded generators, and real tables with a published graph or with tiers."""

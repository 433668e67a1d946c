"""Seeded generators of the made-up cases that the bundled domains start with."""

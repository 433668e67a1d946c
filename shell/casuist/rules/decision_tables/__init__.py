"""YAML decision tables, which compile to the same rules as the rule language."""

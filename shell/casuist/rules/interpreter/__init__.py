"""The rule interpreter: evaluates expressions on columns, with three-valued logic."""

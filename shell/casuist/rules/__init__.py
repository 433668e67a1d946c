"""The rule model, the languages that compile to it, and its three-valued interpreter."""

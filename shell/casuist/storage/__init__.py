"""Files, text encodings, YAML documents and caches."""

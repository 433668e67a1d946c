"""The files that are copied into every bundle."""

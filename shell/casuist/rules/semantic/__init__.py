"""Semantic analysis: resolves the names, types and units of rule files and decision tables."""

"""Similarity measures, exact k-nearest-neighbor search and weighted voting."""

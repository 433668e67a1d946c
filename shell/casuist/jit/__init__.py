"""Compilation with Numba, and caches of the compiled code."""

"""Readers and writers of table files, and decoding of their cells."""

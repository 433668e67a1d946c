"""Attributes, columns, units, value parsing and plug-in protocols."""

"""Aggregates a log of temperature sensors into one row for each store and scan."""

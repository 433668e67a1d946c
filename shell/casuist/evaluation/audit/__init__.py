"""Data quality checks of a domain's cases."""

"""Domain packages: a domain in one file."""

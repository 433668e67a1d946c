"""Cross-validation of a domain on its cases, and audits of the case base."""

"""Rules that are induced from the cases, or made from one correction."""

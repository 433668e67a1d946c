"""Decides a table in batches, and plans the work within budgets."""

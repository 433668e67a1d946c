"""Turns the cycle's results into `Advice`, output columns and explanations."""

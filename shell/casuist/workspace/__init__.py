"""Finds, creates and replaces the directories of domains."""

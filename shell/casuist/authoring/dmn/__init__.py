"""Imports the decision tables of a DMN model."""

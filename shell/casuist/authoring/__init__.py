"""Tools for experts: create, check, test and compare domains."""

"""The functions that rules can call: the built-in ones, and plug-ins."""

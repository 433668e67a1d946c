"""The `Domain` facade, which programs, the command line and the TUI all use."""

"""The summary of each task, as blocks that both the command line and the TUI render."""

"""Serves the application to a browser on the same computer. It needs the `serve` extra."""

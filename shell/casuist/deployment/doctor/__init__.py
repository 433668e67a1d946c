"""Health checks of an installation. A check that could crash runs in a subprocess."""

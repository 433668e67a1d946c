"""The schema of `domain.yaml`, and the checks of its declarations."""

"""Domain-specific plug-ins. They import only the documented plug-in API."""

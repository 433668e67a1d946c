"""Offline installation of Casuist and its domains, and health checks."""

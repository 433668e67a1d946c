"""An append-only event store in one SQLite file, independent of the reasoning engines."""

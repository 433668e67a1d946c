"""Reports: self-contained HTML pages, and Markdown."""

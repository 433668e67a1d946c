"""All that a laptop needs to install Casuist with no network."""

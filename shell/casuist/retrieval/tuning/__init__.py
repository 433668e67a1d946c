"""Learning of similarity and voting parameters from the case base."""

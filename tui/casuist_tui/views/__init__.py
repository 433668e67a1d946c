"""Rich renderables, shared by the screens and the plain mode."""

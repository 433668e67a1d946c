"""Ships: geometry, trial manoeuvres and readers. The Rules are in the `colreg` domain."""

"""Ring widths and monthly climate, turned into one case for each year."""

STIFFNESS = 32
"""The default detrending wavelength in years. Slower changes are trend, not weather."""

POPULATION_COLUMNS = ("site", "species")
"""The optional columns that separate the chronologies in one file."""

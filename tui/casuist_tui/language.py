"""The messages of the application, in the language that the shell is set to."""

from pathlib import Path

from casuist.frontend import Catalogue

_ = Catalogue(Path(__file__).parent / "locale")

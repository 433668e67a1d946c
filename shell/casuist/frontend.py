"""What a front end, or a plug-in's command, needs besides the names of `casuist`.

`frontend.pyi` lists the names. Each is imported when it is first used.
"""

import lazy_loader

# The stub's imports are relative to the package, and not to this module.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub("casuist", __file__)

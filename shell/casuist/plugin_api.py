"""What a plug-in needs to read tables and to compute on columns.

`plugin_api.pyi` lists the names. Each is imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("casuist", __file__)

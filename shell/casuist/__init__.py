"""Explained advice from past decisions and the rules that bind them.

`__init__.pyi` lists the public API, and `casuist.frontend` adds what only front ends need. Each
name is imported when it is first used, so that a command which needs little starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

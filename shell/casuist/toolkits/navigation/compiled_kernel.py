"""The simulation of `kernel`, compiled. Importing this loads Numba."""

import inspect

from casuist.plugin_api import jit_compile
from casuist.toolkits.navigation import kernel

# Import Numba second: `jit_compile` converts a failure to load it to ImportError.
# isort: split
from numba.extending import register_jitable

for _name, _function in inspect.getmembers(kernel, inspect.isfunction):
    register_jitable(_function)

try_turns = jit_compile()(kernel.try_turns)
advance_ships = jit_compile()(kernel.advance_ships)

"""The terminal application. It contains no inference, and uses only the public `casuist` API."""

import os

# Under the kitty keyboard protocol, Textual garbles what an input method sends in one piece.
# It reads this variable when it is imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")

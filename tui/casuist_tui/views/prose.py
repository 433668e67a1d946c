"""Line wrapping for Chinese, which may break between any two characters.

Rich breaks only at spaces, which gives very uneven lines in mixed text.
"""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.text import Text

from casuist import frontend


@dataclass(frozen=True)
class WrappedText:
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        is_wide = self.text.cell_len > max(
            len(self.text.plain.replace("\n", "")), options.max_width
        )
        if self.text.no_wrap or options.no_wrap or not is_wide:
            yield self.text
            return
        for paragraph in self.text.split("\n"):
            yield from paragraph.divide(
                frontend.find_line_breaks(paragraph.plain, options.max_width)
            )

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement.get(console, options, self.text)

"""The public `Workspace`: the directory lookup, plus merging of logbooks."""

import os
from collections import Counter
from pathlib import Path

from casuist.logbook.store import FILE_NAME, Logbook
from casuist.workspace import directories


class Workspace(directories.WorkspaceRoot):
    def merge(self, other: "str | os.PathLike[str]", *, both: bool = False) -> Counter[str]:
        """Merge the logbook file or workspace `other`, and count the new events by domain.

        With `both`, also merge this logbook into `other`. Nothing is merged if a domain of either
        workspace would then fail to load.
        """
        from casuist.retention.merging import check_mergeable

        path = Path(other).expanduser()
        source = Logbook(path / FILE_NAME if path.is_dir() else path)
        check_mergeable(self.domains().values(), self.logbook, source)
        if both:
            other_domains = Workspace(source.path.parent).domains().values()
            check_mergeable((d for d in other_domains if not d.bundled), source, self.logbook)
        added = self.logbook.merge(source)
        if both and self.logbook.path.exists():
            source.merge(self.logbook)
        return added

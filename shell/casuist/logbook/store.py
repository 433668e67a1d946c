"""The logbook file. It is append-only, so merging two logbooks takes the union of their events."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.logbook.events import Event, PendingEvent, hash_bytes
from casuist.storage.files import file_error

FILE_NAME = "logbook.sqlite"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"Csst")
LOCK_TIMEOUT_SECONDS = 60.0

_SCHEMA = (
    "CREATE TABLE events"
    " (id TEXT PRIMARY KEY, domain TEXT NOT NULL, kind TEXT NOT NULL, content BLOB NOT NULL)",
    "CREATE INDEX events_by_kind ON events (domain, kind, id)",
    "CREATE TABLE attachments (id TEXT PRIMARY KEY, content BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


_TABLES = "attachments", "events"
_ID_WORD_COUNT = 4
"""An id has 32 characters, which are summed as four words of 64 bits."""


class LogCursor(NamedTuple):
    """Identifies the set of events that was read, among those of one domain and some kinds."""

    row: int = 0
    """The last row id of the file. Row ids only increase."""
    digest: Sequence[int] = (0,) * _ID_WORD_COUNT
    """The sum of the ids of those events, which is independent of their order."""
    file_version: tuple[object, ...] = ()
    """The file's last event, size and time stamp. It is never stored on disk."""


class LogUpdate(NamedTuple):
    event_ids: list[str]
    """In the order in which they were added to the file."""
    cursor: LogCursor
    is_reset: bool = False
    """Whether the file no longer has the events of the old cursor, so `event_ids` are all."""


class Logbook:
    """An event store. Each call opens its own connection, so it is thread-safe and copyable."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_checked = False

    def read_events(
        self, domain: str | None = None, kinds: Collection[str] | None = None
    ) -> list[Event]:
        """Return the events of `domain`, or of all domains, sorted by id."""
        with self._begin_read() as database:
            if database is None:
                return []
            condition, parameters = _create_filter(domain, kinds)
            query = f"SELECT id, content FROM events WHERE {condition} ORDER BY id"
            rows = database.execute(query, parameters)
            return [Event.parse(self._verify_content(*row)) for row in rows]

    def read_by_id(self, event_ids: Iterable[str]) -> list[Event]:
        with self._begin_read() as database:
            if database is None:
                raise file_error(self.path, FileNotFoundError())
            return [Event.parse(self._read_content(database, "events", key)) for key in event_ids]

    def count_events(self) -> int:
        with self._begin_read() as database:
            return _read_last_event(database)[0] if database else 0

    def list_since(self, cursor: LogCursor, domain: str, kinds: Collection[str]) -> LogUpdate:
        """Return the ids of the events that `cursor` does not cover. Only an index is scanned."""
        with self._begin_read() as database:
            if database is None:
                return LogUpdate([], cursor)
            last_row, last_id = _read_last_event(database)
            status = self.path.stat()
            file_version = last_row, last_id, status.st_size, status.st_mtime_ns
            if file_version == cursor.file_version:
                return LogUpdate([], cursor)
            condition, parameters = _create_filter(domain, kinds)
            query = (
                "SELECT CAST(group_concat(id, '') FILTER (WHERE rowid <= ?) AS BLOB),"
                " group_concat(printf('%016x', rowid) || id, ' ') FILTER (WHERE rowid > ?)"
                f" FROM events WHERE {condition}"
            )
            rows = database.execute(query, (cursor.row, cursor.row, *parameters))
            old_ids, new_entries = rows.fetchone()
        if self._sum_ids(old_ids or b"") != tuple(cursor.digest):
            return self.list_since(LogCursor(), domain, kinds)._replace(is_reset=True)
        new_ids = [entry[16:] for entry in sorted((new_entries or "").split())]
        digest = self._sum_ids("".join(new_ids).encode(), cursor.digest)
        return LogUpdate(new_ids, LogCursor(last_row, digest, file_version))

    def list_domains(self) -> list[str]:
        with self._begin_read() as database:
            query = "SELECT DISTINCT domain FROM events ORDER BY domain"
            return [name for (name,) in database.execute(query)] if database else []

    def read_attachment(self, name: str) -> bytes:
        """Return the attachment whose digest is `name`."""
        with self._begin_read() as database:
            if database is None:
                raise file_error(self.path, FileNotFoundError())
            return self._read_content(database, "attachments", name)

    def record(self, pending: Sequence[PendingEvent]) -> list[Event]:
        """Append the events in one transaction, which is durable on return."""
        if not pending:
            return []
        shared = {data for event in pending for data in (event.attachments or {}).values()}
        with self._begin_write() as database:
            _insert_attachments(database, shared)
            events = [Event.parse(event.content) for event in pending]
            for event, source in zip(events, pending, strict=True):
                _insert_event(database, event, source.content)
        return events

    def merge(self, other: "Logbook") -> Counter[str]:
        """Add what only `other` has, and count those events by domain. `other` is not changed."""
        if not other.path.exists():
            raise file_error(other.path, FileNotFoundError())
        # The rows pass through a temporary database, so that the two files are never locked
        # together. Two merges in opposite directions would otherwise deadlock.
        with self._translate_errors(), closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE stored (name, id, PRIMARY KEY (name, id)) WITHOUT ROWID")
            spool.execute("CREATE TABLE added (name, content)")
            with closing(self._iter_verified_rows()) as rows:
                spool.executemany("INSERT INTO stored VALUES (?, ?)", (row[:2] for row in rows))
            with closing(other._iter_verified_rows()) as rows:
                spool.executemany(
                    "INSERT INTO added SELECT :name, :content"
                    " WHERE NOT EXISTS (SELECT 1 FROM stored WHERE name = :name AND id = :id)",
                    ({"name": name, "id": key, "content": content} for name, key, content in rows),
                )
            counts, query = Counter[str](), "SELECT content FROM added WHERE name = ?"
            if not spool.execute(query, ["events"]).fetchone():
                return counts
            with self._begin_write(may_spill=True) as database:
                _insert_attachments(database, (r[0] for r in spool.execute(query, ["attachments"])))
                for (content,) in spool.execute(query, ["events"]):
                    _insert_event(database, event := Event.parse(content), content)
                    counts[event.domain] += 1
            return counts

    def verify(self) -> None:
        """Raise if any part of the file is corrupt."""
        for _row in self._iter_verified_rows():
            pass

    def _iter_verified_rows(self) -> Generator[tuple[str, str, bytes], None, None]:
        """Yield the table name, id and content of every row, after an integrity check."""
        with self._begin_read() as database:
            if database is None:
                return
            self._check_integrity(database, "integrity_check")
            for table in _TABLES:
                for key, content in database.execute(f"SELECT id, content FROM {table}"):
                    yield table, key, self._verify_content(key, content)

    def _read_content(self, database: sqlite3.Connection, table: str, name: str) -> bytes:
        row = database.execute(f"SELECT content FROM {table} WHERE id = ?", (name,)).fetchone()
        return self._verify_content(name, row and row[0])

    def _verify_content(self, name: str, content: object) -> bytes:
        if not isinstance(content, bytes) or hash_bytes(content) != name:
            raise self._create_corrupt_error()
        return content

    def _sum_ids(self, ids: bytes, initial: Sequence[int] = LogCursor().digest) -> tuple[int, ...]:
        """Return `initial` plus the sum of the concatenated `ids`, word by word."""
        import numpy as np

        if len(ids) % (8 * _ID_WORD_COUNT):
            raise self._create_corrupt_error()
        words = np.frombuffer(ids, "<u8").reshape(-1, _ID_WORD_COUNT)
        return tuple((words.sum(axis=0) + np.array(initial, np.uint64)).tolist())

    @contextmanager
    def _begin_read(self) -> Iterator[sqlite3.Connection | None]:
        """Yield a read transaction, or None if nothing has been recorded."""
        if not self.path.exists():
            yield None
            return
        # A writer that was killed leaves a journal, and SQLite must undo its work before any read.
        # In this mode it does so, creates nothing, and still opens a file that is read-only.
        with self._open_connection("rw") as database:
            database.execute("PRAGMA query_only = ON")
            database.execute("BEGIN")
            yield database if self._has_format(database) else None

    @contextmanager
    def _begin_write(self, *, may_spill: bool = False) -> Iterator[sqlite3.Connection]:
        """Yield a write transaction. `may_spill` bounds its memory, but blocks readers earlier."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise file_error(self.path.parent, error) from None
        with self._open_connection("rwc") as database:
            database.execute("PRAGMA synchronous = EXTRA")
            if not may_spill:  # The file itself is then touched only during the commit.
                database.execute("PRAGMA cache_spill = OFF")
            database.execute("BEGIN IMMEDIATE")
            if not self._has_format(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            elif not self._is_checked:
                self._check_integrity(database, "quick_check")
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _open_connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        # SQLite accepts a Windows share as the path of a URI, but not as its host.
        path = self.path.absolute().as_uri().removeprefix("file:").removeprefix("///")
        uri = f"file:///{'/' if path.startswith('//') else ''}{path.lstrip('/')}?mode={mode}"
        with self._translate_errors():
            database = sqlite3.connect(
                uri, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, uri=True
            )
            with closing(database):
                yield database

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._translate_error(error) from None

    def _has_format(self, database: sqlite3.Connection) -> bool:
        """Validate the header. Return False for the empty file of an interrupted first write."""
        application, version, tables = database.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            return False
        if application != APPLICATION_ID:
            raise create_error(_("this is not a Casuist logbook"), Place(self.path))
        if version > FORMAT:
            message = _("format {version} needs a newer Casuist", version=version)
            raise create_error(message, Place(self.path), _("the logbook was left as it is"))
        return True

    def _check_integrity(self, database: sqlite3.Connection, check: str) -> None:
        if database.execute(f"PRAGMA {check}(1)").fetchone() != ("ok",):
            raise self._create_corrupt_error()
        self._is_checked = True

    def _create_corrupt_error(self) -> CasuistError:
        hint = _("it was left as it is: move it aside, and put a copy of it in its place")
        message = _("the logbook is damaged, or is not a logbook")
        return create_error(message, Place(self.path), hint)

    def _translate_error(self, error: Exception) -> CasuistError:
        messages = {
            sqlite3.SQLITE_FULL: _("the disk is full"),
            sqlite3.SQLITE_IOERR: _("the disk is full, or cannot be read or written"),
            sqlite3.SQLITE_BUSY: _("another program is keeping the logbook locked"),
            sqlite3.SQLITE_READONLY: _("the logbook or its folder is read-only"),
            sqlite3.SQLITE_CANTOPEN: _("the logbook cannot be opened or created here"),
            sqlite3.SQLITE_TOOBIG: _("this is more than 1 GB, too much to record at once"),
        }
        if message := messages.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            return create_error(message, Place(self.path), _("the logbook was left as it is"))
        return self._create_corrupt_error()


def _create_filter(domain: str | None, kinds: Collection[str] | None) -> tuple[str, list[str]]:
    """Return an SQL condition on `events`, and its parameters. None matches every value."""
    conditions, parameters = ["TRUE"], []
    for column, values in (("domain", domain and [domain]), ("kind", kinds)):
        if values is not None:
            conditions.append(f"{column} IN ({', '.join('?' * len(values))})")
            parameters += list(values)
    return " AND ".join(conditions), parameters


def _read_last_event(database: sqlite3.Connection) -> tuple[int, str]:
    query = "SELECT rowid, id FROM events ORDER BY rowid DESC LIMIT 1"
    return database.execute(query).fetchone() or (0, "")


def _insert_attachments(database: sqlite3.Connection, contents: Iterable[bytes]) -> None:
    rows = ((hash_bytes(content), content) for content in contents)
    database.executemany("INSERT OR IGNORE INTO attachments VALUES (?, ?)", rows)


def _insert_event(database: sqlite3.Connection, event: Event, content: bytes) -> None:
    row = event.id, event.domain, event.kind, content
    database.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)", row)

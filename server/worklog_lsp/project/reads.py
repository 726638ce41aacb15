"""What each check has read, so that a change rechecks just the files that it can affect.

A check reads inputs, which are files' stamps and a project's state, and the answers of tracked
questions. Such an answer has its own reads, and one that comes out the same again affects nobody.
"""

from collections.abc import Callable, Hashable, Iterable

#: An input's key, or a question's. A check's key is its file.
Key = Hashable
Reads = dict[Key, object]


class ReadGraph:
    def __init__(self) -> None:
        self.answers: dict[Key, object] = {}
        self._reads: dict[Key, Reads] = {}
        self._readers: dict[Key, set[Key]] = {}
        self._unread: set[Key] = set()

    @property
    def inputs(self) -> list[Key]:
        return [key for key in self._readers if key not in self.answers]

    def record(self, reader: Key, reads: Reads) -> None:
        for key in self._reads.pop(reader, ()):
            self._readers[key].discard(reader)
            if not self._readers[key]:
                del self._readers[key]
                self._unread.add(key)
        if reads:
            self._reads[reader] = reads
        for key in reads:
            self._readers.setdefault(key, set()).add(reader)

    def prune(self) -> None:
        """Forget the answers that have lost their last reader."""
        while self._unread:
            if (key := self._unread.pop()) in self.answers and key not in self._readers:
                del self.answers[key]
                self.record(key, {})

    def outdated(self, keys: Iterable[Key], now: Callable[[Key], object]) -> set[Key]:
        """The checks that saw another value of one of these, or of an answer that rests on one."""
        checks: set[Key] = set()
        while keys:
            values = {key: now(key) for key in keys if key in self._readers}
            stale = {
                reader
                for key, value in values.items()
                for reader in self._readers.get(key, ())
                if self._reads[reader][key] != value
            }
            keys = stale & self.answers.keys()
            checks |= stale - keys
            for question in keys:
                del self.answers[question]
                self.record(question, {})
        return checks

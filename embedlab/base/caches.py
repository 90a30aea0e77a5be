import threading
from collections import deque
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary


class SharedLruCache[T]:
    """A thread-safe cache of the `max_size` most recently used items, and of any other that is still referenced."""

    def __init__(self, max_size: int) -> None:
        self._live_items = WeakValueDictionary[Hashable, T]()
        self._load_locks = WeakValueDictionary[Hashable, threading.Semaphore]()
        self._recent_items, self._lock = deque[T](maxlen=max_size), threading.Lock()

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        """Return the item for `key`, calling `load` on a miss. Concurrent requests for one key share one call."""
        with self._lock:
            load_lock = self._load_locks.setdefault(key, threading.Semaphore())
        with load_lock:
            if (item := self._live_items.get(key)) is None:
                item = self._live_items[key] = load()
        with self._lock:
            if item in self._recent_items:
                self._recent_items.remove(item)
            self._recent_items.append(item)
        return item

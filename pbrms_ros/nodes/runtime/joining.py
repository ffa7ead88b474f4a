"""How a listener that must miss nothing tells the world to start."""

from collections.abc import Callable, Iterable

from pbrms_ros.nodes.wire.topics import Topic


class Joining:
    """The world's `wait_for` ends when the named node subscribes to `outcome`. Discovery finds
    each process separately, at times seconds apart, and a whole episode can pass in less. So that
    subscription waits until the first step has come on each of the node's other topics."""

    def __init__(
        self, awaited: Iterable[Topic], subscribe_to_outcome: Callable[[], object]
    ) -> None:
        self.unheard = [topic.name for topic in awaited]
        self._subscribe = subscribe_to_outcome

    def heard(self, topic: Topic) -> None:
        if topic.name in self.unheard:
            self.unheard.remove(topic.name)
            if not self.unheard:
                self._subscribe()

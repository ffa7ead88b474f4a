"""The `world` node: a simulator behind the world's side of the lock-step."""

from typing import Any

from pbrms_ros.machines.mission import load_mission
from pbrms_ros.nodes.world_host import WorldHost, WorldParameters
from pbrms_ros.worlds.world import make_world


class WorldNode(WorldHost[WorldParameters]):
    LINGER = 0.15  # For the heartbeat that says that the run is over.

    def __init__(self, **options: Any) -> None:
        super().__init__("world", WorldParameters, **options)

    def configure(self) -> None:
        super().configure()
        self.world = make_world(self.settings.world_options())
        for note in getattr(self.world, "notes", ()):
            self.get_logger().info(note)
        vocabulary = load_mission(self.world.mission).vocabulary
        self.actions = {action.code for action in vocabulary.actions.values()}

    def begin(self, seed: int) -> None:
        self.show(*self.world.reset(seed))

    def perform(self, action: int) -> None:
        self.show(*self.world.step(action))

"""A floor plan whose people are hurt: each needs triage, aid, and a second check after a wait."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from pbrms_ros.messages import NO_ID, Cell, Observation
from pbrms_ros.specs.documents import override
from pbrms_ros.storage import share
from pbrms_ros.worlds.floorplan import FloorPlan, FloorPlanEnv, simulator
from pbrms_ros.worlds.placement import Placer
from pbrms_ros.worlds.world import WorldOptions

# These codes are named in rm_specs/worlds/casualty.yaml.
HURT, TRIAGED, AIDED = 71, 72, 73
TRIAGE, AID, CHECK = 9, 10, 11
HEADING_OF_MOVE = {0: 0, 1: 2, 2: 3, 3: 1}
WAIT = 40  # Steps from aid until a check counts.
REWARD = 5.0

_TREATMENTS = {(TRIAGE, HURT): TRIAGED, (AID, TRIAGED): AIDED}


class CasualtyEnv(FloorPlanEnv):
    """Casualties lie still, and are treated from their own cell. A checked one follows."""

    def __init__(self, placer: Placer, **settings: Any) -> None:
        super().__init__(placer, **settings)
        self.passable_tiles += [HURT, TRIAGED, AIDED]
        self._passable_tiles_set |= {HURT, TRIAGED, AIDED}
        self._treated_at: dict[Cell, int] = {}

    def _generate_level(self) -> None:
        super()._generate_level()
        for number, person in enumerate(self.people):
            self.grid[person.pos], self.chain_id_grid[person.pos] = HURT, number

    def _move_people(self) -> None:
        pass

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if action in HEADING_OF_MOVE:
            # Release 2 drives forward only. Turning for free keeps one mission for both releases.
            self._current_direction = HEADING_OF_MOVE[action]
            return super().step(getattr(simulator, "FORWARD", action))
        here, now = self.agent_pos, self._step_count
        tile = int(self.grid[here])
        if (action, tile) == (CHECK, AIDED) and now - self._treated_at[here] > WAIT:
            self.chain_id_grid[here] = NO_ID
            return super().step(simulator.TALK_PERSON)
        if treated := _TREATMENTS.get((action, tile)):
            self.grid[here], self._treated_at[here] = treated, now
        # There are no keys here, so this only lets a step pass.
        obs, reward, *rest = super().step(simulator.PICK_KEY)
        return obs, reward + REWARD * bool(treated), *rest


class Casualty(FloorPlan):
    mission: ClassVar[str] = "casualty"
    uses: ClassVar[Collection[str]] = tuple(field for field in FloorPlan.uses if field != "slip")
    env_class: ClassVar[type[FloorPlanEnv]] = CasualtyEnv

    def __init__(self, options: WorldOptions) -> None:
        clinic = share() / "config" / "maps" / "clinic.yaml"
        super().__init__(override(options, map=options.map or clinic))

    def _observe(self, obs: Mapping[str, Any], action: int | None) -> Observation:
        return replace(super()._observe(obs, action), heading=None)

# Parameters for every node of bringup.launch.py. A launch argument of the same name overrides one.
# `pbrms parameters` lists them all.
/**:
  ros__parameters:
    seed: 0
    episodes: 1
    world_timeout: 0.5
    picture_rate: 5.0

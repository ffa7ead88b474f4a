# Parameters for train.launch.py. A launch argument of the same name overrides one.
# The world's options go here too, as in `rooms: 4`.
/**:
  ros__parameters:
    source: curriculum
    device: cpu

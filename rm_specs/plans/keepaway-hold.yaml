plan: keepaway-hold
description: The benchmark's keepers that never pass.
events: [role_changed]
facts: [ball_seen, ball_kickable, nearest_to_ball]
actions: [search_for_ball, hold_ball, intercept, get_open]
initial: look
states:
  look:
    transitions:
      - {when: not ball_seen, to: search}
      - {when: ball_seen and ball_kickable, to: hold}
      - {when: ball_seen and not ball_kickable, to: without_ball}
  hold:
    actions: [hold_ball]
    transitions: &until_role_changes [{event: role_changed, to: look}]
  without_ball:
    transitions:
      - {when: nearest_to_ball, to: intercept}
      - {when: not nearest_to_ball, to: get_open}
  search: {actions: [search_for_ball], transitions: *until_role_changes}
  intercept: {actions: [intercept], transitions: *until_role_changes}
  get_open: {actions: [get_open], transitions: *until_role_changes}

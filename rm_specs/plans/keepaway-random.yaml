plan: keepaway-random
description: The benchmark's keepers that hold for a cycle or pass, by chance.
events: [role_changed, action_performed]
facts: [ball_seen, ball_kickable, nearest_to_ball]
actions: [search_for_ball, hold_ball, pass_to_closer, pass_to_farther, intercept, get_open]
initial: look
states:
  look:
    transitions:
      - {when: not ball_seen, to: search}
      - {when: ball_seen and ball_kickable, to: with_ball}
      - {when: ball_seen and not ball_kickable, to: without_ball}
  with_ball:
    transitions: [{to: hold}, {to: pass_to_closer}, {to: pass_to_farther}]
  hold:
    actions: [hold_ball]
    transitions: [{event: action_performed, to: look}]
  pass_to_closer:
    actions: [pass_to_closer]
    transitions: &until_role_changes [{event: role_changed, to: look}]
  pass_to_farther: {actions: [pass_to_farther], transitions: *until_role_changes}
  without_ball:
    transitions:
      - {when: nearest_to_ball, to: intercept}
      - {when: not nearest_to_ball, to: get_open}
  search: {actions: [search_for_ball], transitions: *until_role_changes}
  intercept: {actions: [intercept], transitions: *until_role_changes}
  get_open: {actions: [get_open], transitions: *until_role_changes}

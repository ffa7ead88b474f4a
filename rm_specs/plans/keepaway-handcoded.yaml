plan: keepaway-handcoded
description: The benchmark's hand-coded keepers. It leaves no choice open.
events: [role_changed, taker_approaching]
facts: [ball_seen, ball_kickable, nearest_to_ball, closer_score, farther_score]
actions: [search_for_ball, watch, hold_ball, pass_to_closer, pass_to_farther, intercept, get_open]
initial: look
states:
  look:
    transitions:
      - {when: not ball_seen, to: search}
      - {when: ball_seen and ball_kickable, to: hold}
      - {when: ball_seen and not ball_kickable, to: without_ball}
  hold:
    actions: [hold_ball, watch(5)]
    transitions:
      - {event: role_changed, to: look}
      - {event: taker_approaching, when: 90 < closer_score >= farther_score, to: pass_to_closer}
      - {event: taker_approaching, when: 90 < farther_score > closer_score, to: pass_to_farther,
         priority: 1}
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

plan: keepaway-paper
description: >-
  Figure 4 of the plan-schema paper, which runs from `look` to `performed` in every cycle.
  The paper gives no thresholds. Ours: a taker approaches within 6 m, passes arrive at 1.7 m a
  cycle, and corners are 7 m from the centre on each axis. The figure gives no action to a keeper
  who has the ball while the takers are far; here it holds the ball.
events: [taker_approaching, action_performed]
facts: [ball_seen, ball_kickable, nearest_to_ball]
actions: [search_for_ball, watch, hold_ball, pass_to_closer, pass_to_free, intercept, get_open,
          go_to_nearest_corner]
initial: look
states:
  look:
    transitions:
      - {when: ball_seen and ball_kickable, to: with_ball}
      - {when: ball_seen and not ball_kickable, to: without_ball}
      - {when: not ball_seen, to: find_ball}
  with_ball:
    actions: [hold_ball, watch(6)]
    transitions:
      - {event: taker_approaching, to: pass_to_closer}
      - {event: taker_approaching, to: hold_ball}
      - {event: taker_approaching, to: pass_to_free}
      - &done {event: action_performed, to: performed}
  without_ball:
    transitions:
      - {when: nearest_to_ball, to: intercept}
      - {when: not nearest_to_ball, to: get_open}
      - {when: not nearest_to_ball, to: search_for_ball}
      - {when: not nearest_to_ball, to: go_to_nearest_corner}
  find_ball: {actions: [search_for_ball], transitions: [*done]}
  pass_to_closer: {actions: [pass_to_closer(1.7)], transitions: [*done]}
  hold_ball: {actions: [hold_ball], transitions: [*done]}
  pass_to_free: {actions: [pass_to_free(1.7)], transitions: [*done]}
  intercept: {actions: [intercept], transitions: [*done]}
  get_open: {actions: [get_open], transitions: [*done]}
  search_for_ball: {actions: [search_for_ball], transitions: [*done]}
  go_to_nearest_corner: {actions: [go_to_nearest_corner(7)], transitions: [*done]}
  performed:
    transitions: [{to: look}]

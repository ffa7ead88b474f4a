plan: keepaway-extended
description: >-
  A keeper with four open choices: how to keep the ball and until what distance, to whom and how
  fast to pass, how to meet the ball, and where to wait for it. That makes 588 plans.
events: [role_changed, taker_approaching]
facts: [ball_seen, ball_kickable, nearest_to_ball]
actions: [search_for_ball, watch, hold_ball, shield_ball, pass_to_closer, pass_to_farther,
          pass_to_free, intercept, receive, get_open, go_to_nearest_corner, spread_out]
initial: look
states:
  look:
    transitions:
      - {when: not ball_seen, to: search}
      - {when: ball_seen and ball_kickable, to: keep}
      - {when: ball_seen and not ball_kickable and nearest_to_ball, to: fetch}
      - {when: ball_seen and not ball_kickable and not nearest_to_ball, to: support}
  search:
    actions: [search_for_ball]
    transitions: &until_role_changes [{event: role_changed, to: look}]

  keep:
    transitions: [{to: hold_to_5m}, {to: hold_to_7m}, {to: shield_to_5m}, {to: shield_to_6m},
                  {to: shield_to_7m}, {to: shield_to_8m}, {to: shield_to_9m}]
  hold_to_5m:
    actions: [hold_ball, watch(5)]
    transitions: &until_pressed
      - {event: role_changed, to: look}
      - {event: taker_approaching, to: pass}
  hold_to_7m: {actions: [hold_ball, watch(7)], transitions: *until_pressed}
  shield_to_5m: {actions: [shield_ball, watch(5)], transitions: *until_pressed}
  shield_to_6m: {actions: [shield_ball, watch(6)], transitions: *until_pressed}
  shield_to_7m: {actions: [shield_ball, watch(7)], transitions: *until_pressed}
  shield_to_8m: {actions: [shield_ball, watch(8)], transitions: *until_pressed}
  shield_to_9m: {actions: [shield_ball, watch(9)], transitions: *until_pressed}

  pass:
    transitions: [{to: closer_firm}, {to: farther_firm}, {to: free_soft}, {to: free_medium},
                  {to: free_firm}, {to: free_hard}]
  closer_firm: {actions: [pass_to_closer(1.8)], transitions: *until_role_changes}
  farther_firm: {actions: [pass_to_farther(1.8)], transitions: *until_role_changes}
  free_soft: {actions: [pass_to_free(1.2)], transitions: *until_role_changes}
  free_medium: {actions: [pass_to_free(1.5)], transitions: *until_role_changes}
  free_firm: {actions: [pass_to_free(1.8)], transitions: *until_role_changes}
  free_hard: {actions: [pass_to_free(2.2)], transitions: *until_role_changes}

  fetch:
    transitions: [{to: intercept}, {to: receive}]
  intercept: {actions: [intercept], transitions: *until_role_changes}
  receive: {actions: [receive], transitions: *until_role_changes}

  support:
    transitions: [{to: get_open}, {to: corner_6m}, {to: corner_7m}, {to: corner_8m},
                  {to: spread_6m}, {to: spread_7m}, {to: spread_8m}]
  get_open: {actions: [get_open], transitions: *until_role_changes}
  corner_6m: {actions: [go_to_nearest_corner(6)], transitions: *until_role_changes}
  corner_7m: {actions: [go_to_nearest_corner(7)], transitions: *until_role_changes}
  corner_8m: {actions: [go_to_nearest_corner(8)], transitions: *until_role_changes}
  spread_6m: {actions: [spread_out(6)], transitions: *until_role_changes}
  spread_7m: {actions: [spread_out(7)], transitions: *until_role_changes}
  spread_8m: {actions: [spread_out(8)], transitions: *until_role_changes}

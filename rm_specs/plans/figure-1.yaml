plan: figure-1
description: >-
  The plan-schema paper's first example. When a taker comes and both teammates are ready,
  the plan leaves open which of them gets the ball.
events: [takerApproaching, player2calling]
facts: [Player1Ready, Player2Ready]
actions: [holdBall, passToPlayer1, passToPlayer2, moveToPlayer2]
initial: holdBall
final: [passToPlayer1, passToPlayer2, moveToPlayer2]
states:
  holdBall:
    actions: [holdBall]
    transitions:
      - {event: takerApproaching, when: Player1Ready, to: passToPlayer1}
      - {event: takerApproaching, when: Player2Ready, to: passToPlayer2}
      - {event: player2calling, to: moveToPlayer2}
  passToPlayer1: {actions: [passToPlayer1]}
  passToPlayer2: {actions: [passToPlayer2]}
  moveToPlayer2: {actions: [moveToPlayer2]}

format: 1
attributes:
  density: {type: number}
decisions:
  action: {values: [wait, thin, prune], no_action: [wait]}
retrieval: {scores: []}

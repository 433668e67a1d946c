# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 1
decisions:
  action:
    method: water-filling
    scores: {equal: 0.95, water-filling: 0.975, relevance: 0.95, fitted: 0.95, fitted-freely: 0.95}
    weights: {heat: 2.0, load: 0.0}
    measures: {}
    voting:
      neighbours: 5
      threshold: 0.2
      sharpness: 590.0
      calibration:
      - {known: 0.0, base: 0.07, odds: 0.82, share: 0.55, similarity: 0.01}
      - {known: 0.25, base: 0.07, odds: 0.84, share: 0.59, similarity: 0.01}
      - {known: 0.6, base: 0.07, odds: 0.88, share: 0.66, similarity: 0.01}
      - {known: 1.0, base: 0.07, odds: 0.94, share: 0.77, similarity: 0.01}
      interval: {coverage: 0.9, stretch: 1.645, slack: 0.0}
      wide: 0.5

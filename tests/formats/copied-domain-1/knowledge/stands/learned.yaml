# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 2
decisions:
  action:
    method: fitted
    scores: {equal: 0.917, water-filling: 0.917, relevance: 0.917, fitted: 0.917, fitted-freely: 0.917}
    weights: {density: 1.0}
    measures:
      density:
        kind: scale
        knots:
        - [7.0, -1.0]
        - [20.0, 0.0]
        - [23.0, 0.408]
        - [24.0, 0.466]
        - [26.0, 0.596]
        - [27.0, 0.655]
        - [28.0, 0.713]
        - [30.0, 0.843]
        - [31.0, 0.915]
        - [33.0, 1.0]
        - [46.0, 2.0]
    voting:
      neighbours: 5
      threshold: 0.2
      sharpness: 180.0
      calibration:
      - {known: 0.0, base: -1.32, odds: 0.49, share: -0.05, similarity: 1.42}
      - {known: 0.25, base: -1.32, odds: 0.49, share: -0.05, similarity: 1.47}
      - {known: 0.6, base: -1.33, odds: 0.48, share: -0.05, similarity: 1.57}
      - {known: 1.0, base: -1.34, odds: 0.48, share: -0.06, similarity: 1.72}
      interval: {coverage: 0.9, stretch: 1.645, slack: 0.0}
      wide: 0.5
      reliability:
        beats_guess: false
        accuracies:
        - [0.3, 0.837]
        - [0.35, 0.837]
        - [0.4, 0.837]
        - [0.45, 0.837]
        - [0.5, 0.837]
        - [0.55, 0.837]
        - [0.6, 0.837]
        - [0.65, 0.837]
        - [0.7, 0.837]
        - [0.75, 0.837]
        - [0.8, 0.837]
        - [0.85, 0.837]
        - [0.9, 0.837]
      nearest_decides: false
training:
  units: {}
  vocabulary: 117f7c4500eb
  cases: {c20: 0cf84c0fa337dceb, c22: a63ba16c38916e6d, c23: 28dd743146b436b5, c24: dc0c7bce2cd02083,
    c25: 14e45e28339acfef, c26: efa4f282c5641a67, c27: d3858e02a764612f, c28: 8517ef00c16cee3a, c29: 24abf7b8f4e37df8,
    c30: b1180532c38a4969, c31: aa957a23c706e939, cj3pzy66ov4d: 31f2aef7b197ed32}
  case_count: 12
inventory:
  similarity:
    method: fitted
    scores: {fitted: 0.912}
    weights: {density: 1.0}
    measures:
      density:
        kind: scale
        knots:
        - [-33.0, -1.0]
        - [0.0, 0.0]
        - [5.0, 0.114]
        - [9.0, 0.207]
        - [13.0, 0.3]
        - [17.0, 0.394]
        - [21.0, 0.589]
        - [25.0, 0.738]
        - [29.0, 0.83]
        - [33.0, 1.0]
        - [66.0, 2.0]
    voting:
      neighbours: 12
      threshold: 0.2
      sharpness: 2.9
      calibration:
      - {known: 0.0, base: -0.14, odds: 0.72, share: 0.95, similarity: -0.36}
      - {known: 0.25, base: -0.14, odds: 0.73, share: 1.01, similarity: -0.38}
      - {known: 0.6, base: -0.14, odds: 0.76, share: 1.13, similarity: -0.4}
      - {known: 1.0, base: -0.14, odds: 0.8, share: 1.33, similarity: -0.44}
      interval: {coverage: 0.9, stretch: 1.645, slack: 0.0}
      wide: 0.5
      reliability:
        beats_guess: true
        accuracies:
        - [0.3, 0.863]
        - [0.35, 0.863]
        - [0.4, 0.863]
        - [0.45, 0.863]
        - [0.5, 0.863]
        - [0.55, 0.863]
        - [0.6, 0.863]
        - [0.65, 0.895]
        - [0.7, 0.895]
        - [0.75, 0.888]
        - [0.8, 0.888]
        - [0.85, 0.927]
        - [0.9, 0.89]
        - [0.93, 0.89]
        - [0.95, 1.0]
        - [0.97, 1.0]
      nearest_decides: false
  threshold: 0.6966990580000001
  record_count: 34

# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 2
decisions:
  natural_grade:
    method: equal
    scores: {equal: 0.04107, water-filling: 0.04295, relevance: 0.04807, fitted: 0.05356, fitted-freely: 0.05477}
    weights: {available_k: 1.0, available_p: 1.0, barrier_depth: 1.0, black_soil: 1.0, organic_matter: 1.0,
      ph: 1.0, texture: 1.0, total_n: 1.0}
    measures: {}
    voting:
      neighbours: 5
      threshold: 0.7
      sharpness: 1300.0
      calibration: []
      interval: {coverage: 0.9, stretch: 2.17e-06, slack: 0.000399}
      wide: 0.5
      reliability:
        beats_guess: false
        accuracies: []
      nearest_decides: false
training:
  units: {area: ha, arsenic: mg/kg, available_k: mg/kg, available_p: mg/kg, barrier_depth: cm, best_yield: kg/mu,
    black_soil: cm, bulk_density: g/cm3, cadmium: mg/kg, chromium: mg/kg, copper: mg/kg, crop_yield: kg/mu,
    effective_depth: cm, hydrolysable_n: mg/kg, lead: mg/kg, mercury: mg/kg, nickel: mg/kg, organic_matter: g/kg,
    plough_layer: cm, second_yield: kg/mu, slope: deg, third_yield: kg/mu, total_n: g/kg, zinc: mg/kg}
  vocabulary: 87bca35842cd
  cases: {sample-001: c71a54d63297b91c, sample-010: 328ccbbbf20861bf, sample-020: 272acd834b911886, sample-029: fe2720ecec3687a5,
    sample-039: 069a89c360c1f084, sample-049: 7e01bf8fd5206871, sample-058: b1174d602e551025, sample-068: 217b5c3eec52fc3e,
    sample-078: 3ee43459ba05e25e, sample-087: 0edba3e5ad35ec4b, sample-097: 496c692488563392, sample-107: 00b19a5a53fcd1c1,
    sample-116: e8407f12cbaf60f2, sample-126: c4eaea951982e5a3, sample-136: 116866b5c052c69c, sample-145: e3d5043732fede05,
    sample-155: 5057e441327f3ce9, sample-164: 08ecbbecaf1c1603, sample-174: e8e4257c16929dc4, sample-184: b8f5867a688742e8,
    sample-193: a3c868f0978a997a, sample-203: 9d877e99121b62be, sample-213: 931a2f72bee8f0ec, sample-222: 7cfdb5a79cf0cb4f,
    sample-232: b7cf5aba90c29c3d, sample-242: 43ad4c61c546d706, sample-251: 6fec91ef9fd376a7, sample-261: 0ac283d5c8061862,
    sample-271: fd4adaa8d1d6edd4, sample-280: 82b222a5ca0b57b3, sample-290: d48dde56fe3b168c, sample-300: df0899e1e795d51b}
  case_count: 300

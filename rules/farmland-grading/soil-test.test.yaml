- name: A soil test alone gets its classes and its main limit
  given: {ph: 5.2, organic_matter: 12, available_p: 4, available_k: 120}
  expect: {limiting_factor: acid_soil, limiting_factor_status: firm, om_class: 4, p_class: 5, k_class: 3,
           survey_ph: 3a, survey_om: 2}
  warns: [warn_acid_soil, warn_low_organic_matter, warn_low_available_p]

- name: A good soil has no limit, though some scores are under 100
  given: {ph: 7, organic_matter: 35, available_p: 25, available_k: 160}
  expect: {limiting_factor: none_found, limiting_factor_status: firm}
  warns: []

- name: Missing phosphorus could be the main limit
  given: {ph: 7, organic_matter: 35, available_k: 60}
  expect: {limiting_factor: low_potassium, limiting_factor_status: provisional}

- name: A consultation opens with the soil test
  given: {}
  asks_next: ph

- name: Cadmium between the limits of paddy and dry land needs the land use
  given: {ph: 6, cadmium: 0.35, mercury: 0.1, arsenic: 10, lead: 20, chromium: 50}
  expect: {pollution_class: safe_use, pollution_class_status: provisional}

- name: Metals under every limit need neither pH nor land use
  given: {cadmium: 0.3, mercury: 0.1, arsenic: 10, lead: 20, chromium: 50}
  expect: {pollution_class: priority_protection, pollution_class_status: firm}

- name: One metal over its control value decides
  given: {ph: 5.5, 镉: 1.6}
  expect: {pollution_class: strict_control, pollution_class_status: firm, limiting_factor: pollution}
  because: [strict_control_is_not_basic_farmland]

- name: A steep slope without soil conservation is no permanent basic farmland
  given: {slope: 26, soil_conservation: no}
  expect: {limiting_factor: steep_slope, survey_slope: 5}
  because: [steep_land_is_not_basic_farmland]

- name: A good plot of the middle Yangtze plain is of grade 3
  given: {zone: middle_yangtze_plain, organic_matter: 25, bulk_density: 1.3, ph: 6.0, available_p: 15,
          plough_layer: 18, available_k: 120, effective_depth: 100, drainage: 满足, water_supply: 满足,
          landform: 平原低阶, plough_texture: 黏壤土, profile: 上松下紧型}
  expect: {quality_grade: 3}
  because: [available_p_limits_quality]

- name: A plot that is poor in everything is of grade 10
  given: {zone: middle_yangtze_plain, organic_matter: 5, bulk_density: 2.21, ph: 3, available_p: 2,
          plough_layer: 8, available_k: 30, effective_depth: 10, drainage: not_met, water_supply: not_met,
          landform: upper_mountain, plough_texture: sand, profile: loose}
  expect: {quality_grade: 10, effective_depth_membership: 0, bulk_density_membership: 0, ph_membership: 0}

- name: Brackets of either width name the same texture
  given: {zone: middle_yangtze_plain, plough_texture: 粉（砂）质壤土}
  expect: {plough_texture_membership: 0.95}
  undecided: [quality_grade]

- name: The Yangtze tables do not grade the north-east
  given: {zone: 东北区, organic_matter: 25}
  expect: {quality_grade: no_table}
  because: [zone_without_tables]

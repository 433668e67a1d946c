# These use the demonstration tables. With your own region's, replace the expected numbers.

- name: A complete plot gets its three grades from the formula
  given: {black_soil: 45, texture: loam, barrier_depth: 50, ph: 8.1, organic_matter: 35, total_n: 1.8,
          available_p: 15, available_k: 180, potential: 1600, yield_ratio: 1, use_coefficient: 0.6,
          economic_coefficient: 0.75}
  expect: {natural_score: 0.875, natural_index: 1400, use_index: 840, economic_index: 630,
           natural_grade: 12, use_grade: 11, economic_grade: 12, status: firm}
  because: [natural_bands, demonstration_tables, black_soil_limits, barrier_depth_limits, available_p_limits]

- name: The same plot in Chinese, with organic matter in per cent
  given: {黑土层厚度: 45, 表层质地: 壤土, 距障碍层深度: 50, pH: 8.1, 有机质: 3.5%, 全氮: 1.8, 速效磷: 15,
          速效钾: 180, 生产潜力指数: 1600, 产量比系数: 1}
  expect: {natural_score: 0.875, natural_grade: 12}

- name: The coefficients follow from yields and costs
  given: {natural_score: 0.875, potential: 1600, yield_ratio: 1, crop_yield: 450, best_yield: 750,
          cost: 300, best_return: 2}
  expect: {use_coefficient: 0.6, economic_coefficient: 0.75, economic_grade: 12}

- name: A plot that beats the zone's best has coefficients of 1
  given: {natural_score: 0.875, potential: 1600, yield_ratio: 1, crop_yield: 900, best_yield: 750,
          cost: 300, best_return: 2}
  expect: {use_coefficient: 1, economic_coefficient: 1}

- name: Two crops add up
  given: {natural_score: 0.8, crops_a_year: two, potential: 1500, yield_ratio: 1.3,
          second_potential: 2000, second_yield_ratio: 0.8}
  expect: {natural_index: 2840, natural_grade: 8}

- name: A band includes its upper end
  given: {natural_score: 0.25, potential: 1600, yield_ratio: 1}
  expect: {natural_grade: 15}

- name: Just past it lies the next better grade
  given: {natural_score: 0.25, potential: 1600.4, yield_ratio: 1}
  expect: {natural_grade: 14}

- name: An index of 6000 is the best grade
  given: {natural_score: 1, potential: 6000, yield_ratio: 1}
  expect: {natural_grade: 1}

- name: An index past the scale has no grade
  given: {natural_score: 1, potential: 6001, yield_ratio: 1, use_coefficient: 1, economic_coefficient: 1}
  undecided: [natural_grade, use_grade, economic_grade]
  because: [natural_off_scale, use_off_scale, economic_off_scale]

- name: Weights that do not add up give no grade
  given: {natural_score: 0.8, potential: 1600, yield_ratio: 1, total_weight: 0.9}
  undecided: [natural_grade]
  because: [weights_add_up]

- name: Similar plots cannot stand in for the crop's potential
  given: {black_soil: 45, texture: loam, barrier_depth: 50, ph: 8.1, organic_matter: 35, total_n: 1.8,
          available_p: 15, available_k: 180, yield_ratio: 1}
  undecided: [natural_grade]

- name: Without nitrogen the score is estimated
  given: {black_soil: 45, texture: loam, barrier_depth: 50, ph: 8.1, organic_matter: 35,
          available_p: 15, available_k: 180, potential: 1600, yield_ratio: 1}
  expect: {natural_grade: 12, status: provisional}
  because: [score_is_estimated]

- name: No barrier scores like a deep one
  given: {no_barrier: yes}
  expect: {barrier_depth_score: 100}

- name: Every poor factor is named
  given: {black_soil: 80, texture: gravelly, barrier_depth: 95, ph: 4.8, organic_matter: 8, total_n: 0.6,
          available_p: 45, available_k: 40, potential: 1600, yield_ratio: 1}
  expect: {natural_score: 0.725}
  because: [texture_limits, ph_limits, organic_matter_limits, total_n_limits, available_k_limits]

- name: A value on a cut is in the poorer class
  given: {organic_matter: 40, total_n: 1, available_p: 3, available_k: 201, hydrolysable_n: 150}
  expect: {organic_matter_class: 2, total_n_class: 4, available_p_class: 6, available_k_class: 1,
           hydrolysable_n_class: 2}

- name: Three crops add up
  given: {natural_score: 0.8, crops_a_year: three, potential: 1500, yield_ratio: 1, second_potential: 2000,
          second_yield_ratio: 0.8, third_potential: 1000, third_yield_ratio: 1.3, crop_yield: 400,
          second_yield: 500, third_yield: 200}
  expect: {natural_index: 3520, natural_grade: 7, standard_yield: 1060}

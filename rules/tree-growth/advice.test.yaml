# These give the prediction themselves, so they hold whatever cases the network learned from.

- name: A poor year calls for an inspection
  given: {predicted_index: 0.7}
  expect: {growth_index: 0.7, action: inspect_for_stress}
  because: [network_predicts, poor_year]

- name: An index on the limit is still ordinary
  given: {predicted_index: 0.85}
  expect: {action: routine}
  because: [ordinary_year]

- name: A good year brings the next measuring forward
  given: {预测指数: 1.2}
  expect: {action: remeasure_early}
  because: [good_year]

- name: An interval that reaches a poor year is pointed out
  given: {predicted_index: 0.9, index_low: 0.75, beats_mean: yes}
  expect: {action: routine}
  because: [poor_year_is_possible]

- name: A network that is no better than the mean calls no year poor
  given: {predicted_index: 0.8, index_low: 0.6, beats_mean: no}
  expect: {action: cannot_tell}
  because: [no_skill]

- name: The index turns the usual rate into this year's
  given: {predicted_index: 0.9, usual_rate: 4%}
  expect: {expected_rate: 3.6}

- name: Without weather there is no advice
  given: {year: 2020}
  undecided: [growth_index, action]
  warns: []

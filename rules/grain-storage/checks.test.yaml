- name: A spot of 45 °C in grain of 12 °C is heating, whatever was reported
  given: {grain: wheat, grain_temperature: 12, hottest_spot: 45, warming: no}
  expect: {heating_response: find_cause}
  warns: [hot_spot, heating_denied]

- name: A spot 20 °C above the mean is heating
  given: {grain: wheat, grain_temperature: 12, hottest_spot: 32}
  expect: {heating_response: find_cause}
  warns: [hot_spot]

- name: A summer top that is like its layer is not
  given: {grain: wheat, grain_temperature: 14, hottest_spot: 34, spot_excess: 1, warming: no}
  expect: {heating_response: no_heating}
  warns: []

- name: A spot 10 °C above the mean is compared with its layer
  given: {grain_temperature: 12, hottest_spot: 22, warming: no}
  expect: {heating_response: no_heating}
  warns: [warm_spot]

- name: A hottest spot below the mean
  given: {grain_temperature: 20, hottest_spot: 15}
  warns: [hottest_below_mean]

- name: A cause of heating without heating
  given: {warming: no, heating_cause: wet_grain}
  warns: [cause_without_heating]

- name: A count without pests
  given: {pests: none, density: 4}
  warns: [counted_without_pests]

- name: Pests without a count
  given: {pests: maize_weevil, density: 0}
  warns: [pests_without_count]

- name: Main pests counted among other species
  given: {pests: red_flour_beetle, density: 4, main_density: 2}
  warns: [main_count_without_main_pest]

- name: Bags in bulk grain
  given: {bagged: no, bag_count: 3}
  warns: [bags_in_bulk]

- name: Fans without a purpose
  given: {running: yes, purpose: none}
  warns: [running_without_purpose]

- name: A loss above the quantity
  given: {stored_quantity: 5, natural_loss: 6}
  warns: [loss_over_quantity]

- name: A row of a sensor log
  given: {sensor_layer: "2"}
  warns: [sensor_log_given]

- name: No loss is no accident
  given: {grain_lost: 0}
  expect: {accident_grade: ~}
  warns: []

- name: An accident that loses 9.9 t of grain
  given: {grain_lost: 9.9}
  expect: {accident_grade: general}
  warns: [general_accident]

- name: An accident that loses 10 t of grain
  given: {grain_lost: 10}
  expect: {accident_grade: considerable}
  warns: [report_accident]

- name: An accident that loses 99.9 t of grain
  given: {grain_lost: 99.9}
  expect: {accident_grade: considerable}
  warns: [report_accident]

- name: An accident that loses 100 t of grain
  given: {grain_lost: 100}
  expect: {accident_grade: major}
  warns: [report_accident]

- name: An accident that loses 999.9 t of grain
  given: {grain_lost: 999.9}
  expect: {accident_grade: major}
  warns: [report_accident]

- name: An accident that loses 1000 t of grain
  given: {grain_lost: 1000}
  expect: {accident_grade: especially_major}
  warns: [report_accident, report_nationally]

- name: An accident that loses 1.9 t of oil
  given: {oil_lost: 1.9}
  expect: {accident_grade: general}
  warns: [general_accident]

- name: An accident that loses 2 t of oil
  given: {oil_lost: 2}
  expect: {accident_grade: considerable}
  warns: [report_accident]

- name: An accident that loses 19.9 t of oil
  given: {oil_lost: 19.9}
  expect: {accident_grade: considerable}
  warns: [report_accident]

- name: An accident that loses 20 t of oil
  given: {oil_lost: 20}
  expect: {accident_grade: major}
  warns: [report_accident]

- name: An accident that loses 199.9 t of oil
  given: {oil_lost: 199.9}
  expect: {accident_grade: major}
  warns: [report_accident]

- name: An accident that loses 200 t of oil
  given: {oil_lost: 200}
  expect: {accident_grade: especially_major}
  warns: [report_accident, report_nationally]

- name: The allowance after 6 months
  given: {grain: wheat, storage_months: 6}
  expect: {loss_allowance: 0.1}
  warns: [allowance_stated]

- name: The allowance after 6.5 months
  given: {grain: wheat, storage_months: 6.5}
  expect: {loss_allowance: 0.15}
  warns: [allowance_stated]

- name: The allowance after 12 months
  given: {grain: wheat, storage_months: 12}
  expect: {loss_allowance: 0.15}
  warns: [allowance_stated]

- name: The allowance after 13 months
  given: {grain: wheat, storage_months: 13}
  expect: {loss_allowance: 0.2}
  warns: [allowance_stated]

- name: Milled products have no allowance here
  given: {grain: flour, storage_months: 3}
  expect: {loss_allowance: ~}
  warns: []

- name: A loss at its allowance
  given: {grain: wheat, storage_months: 8, stored_quantity: 5000, natural_loss: 7.5}
  expect: {allowed_loss: 7.5}
  warns: [loss_within_allowance]

- name: A loss above its allowance
  given: {grain: wheat, storage_months: 8, stored_quantity: 5000, natural_loss: 7.6}
  warns: [loss_over_allowance]

- name: An even bin needs routine checks
  given: {spots: [], sensor_count: 300, fault_count: 0, grain_temperature: 18, hottest_spot: 33, layer_step: 14.9}
  expect: {action: routine, condition: normal}
  warns: []

- name: A sensor 3 °C above its peers is a hot spot
  given:
    spots: [{rank: 1, position: "2-5-3", temperature: 18, excess: 3, failed: no, peak: yes}]
  expect: {action: probe_today, location: "2-5-3", condition: heating}
  warns: [heating_now, hot_sensor]

- name: An earlier scan keeps its warning, but calls for no action
  given:
    latest: no
    spots: [{rank: 1, position: "2-5-3", temperature: 25, excess: 9, failed: yes, peak: yes}]
  expect: {action: superseded, condition: heating}
  warns: [hot_sensor, hot_sensor_failed]

- name: A rise of 2 °C in a week is measured again
  given:
    interval: 7
    spots: [{rank: 1, position: "2-5-3", temperature: 18, excess: 2.9, rise: 2, failed: no, peak: yes}]
  expect: {action: measure_again, location: "2-5-3", condition: rising}
  warns: [rising_sensor]

- name: The same rise in two weeks is normal
  given:
    interval: 14
    sensor_count: 300
    fault_count: 0
    spots: [{rank: 1, position: "2-5-3", temperature: 18, excess: 2.9, rise: 2, failed: no, peak: yes}]
  expect: {action: routine}

- name: Grain at 40 °C is probed even if its peers are as hot
  given: {spots: [], hottest_spot: 40, hottest_position: "1-1-1"}
  expect: {action: probe_today, location: "1-1-1"}
  warns: [heating_now, too_hot]

- name: A whole bin that warms in cooler air is measured again
  given: {spots: [], bulk_rise: 2, interval: 7, grain_temperature: 20, air_temperature: 10, hottest_position: "1-1-1"}
  expect: {action: measure_again}
  warns: [bulk_rising]

- name: A sensor that is stuck at 40 °C is checked by hand
  given: {spots: [], stuck_temperature: 40, hottest_position: "1-1-1"}
  expect: {action: measure_again}
  warns: [stuck_and_hot]

- name: A step of 15 °C between layers risks condensation
  given: {spots: [], layer_step: 15, step_position: "1-1-1"}
  expect: {action: check_condensation, condition: steep}
  warns: [steep_layers]

- name: A tenth of the sensors faulty calls for repair
  given: {spots: [], sensor_count: 300, fault_count: 30, faults: "1-1-1"}
  expect: {action: repair_sensors, condition: unmonitored}
  warns: [unusable_sensors]

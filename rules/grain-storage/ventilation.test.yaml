- name: Wheat of 14% at 20 °C may be cooled with air of 10 °C and 80%
  given: {purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 10, air_humidity: 80, running: no, subtropical: no, cold_store: no,
          warming: no}
  expect: {ventilation: may_start, ventilation_status: firm, grain_humidity: 60.5, warmed_humidity: 43.6, dew_point: 6.7, recheck: 4}

- name: A gap of 8 °C before starting
  given: {air_temperature: 12, subtropical: no, running: no, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: may_start}

- name: A gap of 7.9 °C before starting
  given: {air_temperature: 12.1, subtropical: no, running: no, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: A gap of 6 °C in the subtropics before starting
  given: {air_temperature: 14, subtropical: yes, running: no, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: may_start}

- name: A gap of 5.9 °C in the subtropics before starting
  given: {air_temperature: 14.1, subtropical: yes, running: no, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: A gap of 4.1 °C while running
  given: {air_temperature: 15.9, subtropical: no, running: yes, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: may_continue}

- name: A gap of 4 °C while running
  given: {air_temperature: 16, subtropical: no, running: yes, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: A gap of 3.1 °C in the subtropics while running
  given: {air_temperature: 16.9, subtropical: yes, running: yes, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: may_continue}

- name: A gap of 3 °C in the subtropics while running
  given: {air_temperature: 17, subtropical: yes, running: yes, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80,
          cold_store: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: Grain above safe moisture is not cooled with air that would wet it
  given: {moisture: 12.6, air_temperature: 12, air_humidity: 95, purpose: cooling, grain: wheat,
          safe_moisture: 12.5, grain_temperature: 20, running: no, subtropical: no, cold_store: no,
          warming: no}
  expect: {ventilation: do_not_ventilate}

- name: At safe moisture the humidity does not matter
  given: {moisture: 12.5, air_temperature: 12, purpose: cooling, grain: wheat, safe_moisture: 12.5,
          grain_temperature: 20, running: no, subtropical: no, cold_store: no, warming: no}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: A cold store is not ventilated in muggy weather
  given: {cold_store: yes, muggy: yes, purpose: cooling, grain: wheat, moisture: 14,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 10, air_humidity: 80,
          running: no, subtropical: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: Nothing is advised while air humidity is unknown
  given: {purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 10, running: no, subtropical: no, cold_store: no, warming: no}
  undecided: [ventilation]

- name: Nothing is advised while cold store is unknown
  given: {purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 10, air_humidity: 80, running: no, subtropical: no, warming: no}
  undecided: [ventilation]

- name: Nothing is advised while warming is unknown
  given: {purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 10, air_humidity: 80, running: no, subtropical: no, cold_store: no}
  undecided: [ventilation]

- name: Nothing is advised while air temperature is unknown
  given: {purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_humidity: 80, running: no, subtropical: no, cold_store: no, warming: no}
  undecided: [ventilation]

- name: Nothing is advised while grain is unknown
  given: {purpose: cooling, moisture: 14, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 10, air_humidity: 80, running: no, subtropical: no, cold_store: no,
          warming: no}
  undecided: [ventilation]

- name: Beyond 35 °C the curve gives no answer
  given: {grain_temperature: 35.1, purpose: cooling, grain: wheat, moisture: 14,
          safe_moisture: 12.5, air_temperature: 10, air_humidity: 80, running: no, subtropical: no,
          cold_store: no, warming: no}
  expect: {grain_humidity: ~}
  undecided: [ventilation]

- name: Beyond 90% the curve gives no answer
  given: {moisture: 20.6, purpose: cooling, grain: wheat, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 80, running: no,
          subtropical: no, cold_store: no, warming: no}
  expect: {grain_humidity: ~}
  undecided: [ventilation]

- name: Cooling is finished when every item is met
  given: {purpose: cooling, grain: wheat, moisture: 12, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 16, air_humidity: 80, running: yes, subtropical: no, cold_store: no,
          warming: no, temperature_gradient: 1, temperature_spread: 3, store_type: warehouse,
          moisture_gradient: 0.3, moisture_spread: 1.5}
  expect: {ventilation: finished}

- name: A squat silo may be 10 °C apart
  given: {store_type: squat_silo, temperature_spread: 10, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_temperature: 16,
          air_humidity: 80, running: yes, subtropical: no, cold_store: no, warming: no,
          temperature_gradient: 1, moisture_gradient: 0.3, moisture_spread: 1.5}
  expect: {ventilation: finished}

- name: But no more
  given: {store_type: squat_silo, temperature_spread: 10.1, purpose: cooling, grain: wheat,
          moisture: 12, safe_moisture: 12.5, grain_temperature: 20, air_temperature: 16,
          air_humidity: 80, running: yes, subtropical: no, cold_store: no, warming: no,
          temperature_gradient: 1, moisture_gradient: 0.3, moisture_spread: 1.5}
  expect: {ventilation: do_not_ventilate}

- name: With a temperature gradient of 1.1 cooling only pauses
  given: {temperature_gradient: 1.1, purpose: cooling, grain: wheat, moisture: 12,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 16, air_humidity: 80,
          running: yes, subtropical: no, cold_store: no, warming: no, temperature_spread: 3,
          store_type: warehouse, moisture_gradient: 0.3, moisture_spread: 1.5}
  expect: {ventilation: do_not_ventilate}

- name: With a temperature spread of 3.1 cooling only pauses
  given: {temperature_spread: 3.1, purpose: cooling, grain: wheat, moisture: 12,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 16, air_humidity: 80,
          running: yes, subtropical: no, cold_store: no, warming: no, temperature_gradient: 1,
          store_type: warehouse, moisture_gradient: 0.3, moisture_spread: 1.5}
  expect: {ventilation: do_not_ventilate}

- name: With a moisture gradient of 0.31 cooling only pauses
  given: {moisture_gradient: 0.31, purpose: cooling, grain: wheat, moisture: 12,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 16, air_humidity: 80,
          running: yes, subtropical: no, cold_store: no, warming: no, temperature_gradient: 1,
          temperature_spread: 3, store_type: warehouse, moisture_spread: 1.5}
  expect: {ventilation: do_not_ventilate}

- name: With a moisture spread of 1.6 cooling only pauses
  given: {moisture_spread: 1.6, purpose: cooling, grain: wheat, moisture: 12, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 16, air_humidity: 80, running: yes,
          subtropical: no, cold_store: no, warming: no, temperature_gradient: 1,
          temperature_spread: 3, store_type: warehouse, moisture_gradient: 0.3}
  expect: {ventilation: do_not_ventilate}

- name: Dry air may dry wheat, with a check every 8 hours
  given: {purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: may_start, ventilation_status: firm, recheck: 8}

- name: Drying reads the curve one point lower, at the air's temperature
  given: {air_humidity: 60.4, purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 20, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: Just above that humidity it does not
  given: {air_humidity: 60.5, purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 20, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: do_not_ventilate}

- name: Grain at the dew point is not dried
  given: {grain_temperature: 9.2, purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: do_not_ventilate}

- name: A pile over 3 m is not dried
  given: {pile_depth: 3.1, purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 20, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no}
  expect: {ventilation: do_not_ventilate}

- name: 3 points above safe moisture may be dried by air
  given: {moisture: 15.5, purpose: drying, grain: wheat, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: More needs a dryer
  given: {moisture: 15.6, purpose: drying, grain: wheat, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: do_not_ventilate}

- name: Wheat at its limit of 16% may be dried
  given: {moisture: 16, safe_moisture: 14, purpose: drying, grain: wheat, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: Above it, not
  given: {moisture: 16.1, safe_moisture: 14, purpose: drying, grain: wheat, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, running: no, subtropical: no, cold_store: no,
          warming: no, pile_depth: 3}
  expect: {ventilation: do_not_ventilate}

- name: Drying is finished when the front has left an even pile
  given: {running: yes, front_out: yes, moisture_gradient: 0.5, temperature_gradient: 1,
          purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, subtropical: no, cold_store: no, warming: no,
          pile_depth: 3}
  expect: {ventilation: finished}

- name: Until then it goes on
  given: {running: yes, front_out: yes, moisture_gradient: 0.6, temperature_gradient: 1,
          purpose: drying, grain: wheat, moisture: 15, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 50, subtropical: no, cold_store: no, warming: no,
          pile_depth: 3}
  expect: {ventilation: may_continue}

- name: The drying limit of early paddy
  given: {grain: paddy, paddy_season: early, subtropical: no}
  expect: {drying_limit: 16}

- name: The drying limit of early paddy in the subtropics
  given: {grain: paddy, paddy_season: early, subtropical: yes}
  expect: {drying_limit: 15}

- name: The drying limit of late paddy
  given: {grain: paddy, paddy_season: late, subtropical: no}
  expect: {drying_limit: 18}

- name: The drying limit of maize
  given: {grain: maize, subtropical: no}
  expect: {drying_limit: 20}

- name: The drying limit of maize in the subtropics
  given: {grain: maize, subtropical: yes}
  expect: {drying_limit: 16}

- name: The drying limit of wheat
  given: {grain: wheat, subtropical: no}
  expect: {drying_limit: 16}

- name: The drying limit of soybean
  given: {grain: soybean, subtropical: no}
  expect: {drying_limit: 18}

- name: The drying limit of rapeseed
  given: {grain: rapeseed, subtropical: no}
  expect: {drying_limit: 10}

- name: Conditioning reads the adsorption curve 2.5 points higher
  given: {purpose: conditioning, grain: wheat, moisture: 11.4, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 20, air_humidity: 70.1, running: no,
          subtropical: no, cold_store: no, warming: no, pile_depth: 3, target_moisture: 12.5,
          stays_cool: yes}
  expect: {ventilation: may_start, ventilation_status: firm, grain_humidity: 70.0, recheck: 4}

- name: Drier air does not condition
  given: {air_humidity: 69.9, purpose: conditioning, grain: wheat, moisture: 11.4,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 20, running: no,
          subtropical: no, cold_store: no, warming: no, pile_depth: 3, target_moisture: 12.5,
          stays_cool: yes}
  expect: {ventilation: do_not_ventilate}

- name: No target above safe moisture
  given: {target_moisture: 12.6, purpose: conditioning, grain: wheat, moisture: 11.4,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 20, air_humidity: 70.1,
          running: no, subtropical: no, cold_store: no, warming: no, pile_depth: 3, stays_cool: yes}
  expect: {ventilation: do_not_ventilate}

- name: No conditioning of grain that would be too warm
  given: {stays_cool: no, purpose: conditioning, grain: wheat, moisture: 11.4, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 20, air_humidity: 70.1, running: no,
          subtropical: no, cold_store: no, warming: no, pile_depth: 3, target_moisture: 12.5}
  expect: {ventilation: do_not_ventilate}

- name: No conditioning below the dew point
  given: {grain_temperature: 14, purpose: conditioning, grain: wheat, moisture: 11.4,
          safe_moisture: 12.5, air_temperature: 20, air_humidity: 70.1, running: no,
          subtropical: no, cold_store: no, warming: no, pile_depth: 3, target_moisture: 12.5,
          stays_cool: yes}
  expect: {ventilation: do_not_ventilate}

- name: Conditioning is finished at its target
  given: {moisture: 12.5, running: yes, moisture_gradient: 0.5, temperature_gradient: 1,
          purpose: conditioning, grain: wheat, safe_moisture: 12.5, grain_temperature: 20,
          air_temperature: 20, air_humidity: 70.1, subtropical: no, cold_store: no, warming: no,
          pile_depth: 3, target_moisture: 12.5, stays_cool: yes}
  expect: {ventilation: finished}

- name: Natural ventilation at wind force 2
  given: {wind_force: 2, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no, store_temperature: 15}
  expect: {ventilation: do_not_ventilate}

- name: Natural ventilation at wind force 3
  given: {wind_force: 3, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no, store_temperature: 15}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: Natural ventilation at wind force 7
  given: {wind_force: 7, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no, store_temperature: 15}
  expect: {ventilation: may_start, ventilation_status: firm}

- name: Natural ventilation at wind force 8
  given: {wind_force: 8, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no, store_temperature: 15}
  expect: {ventilation: do_not_ventilate}

- name: Not with air as warm as the store
  given: {store_temperature: 10, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 50, running: no,
          subtropical: no, cold_store: no, warming: no, wind_force: 3}
  expect: {ventilation: do_not_ventilate}

- name: Not with air above the equilibrium humidity
  given: {air_humidity: 61, purpose: natural, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, running: no, subtropical: no, cold_store: no,
          warming: no, store_temperature: 15, wind_force: 3}
  expect: {ventilation: do_not_ventilate}

- name: Safe moisture at 15 °C
  given: {moisture: 12.5, grain_temperature: 15, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 15, moisture_check: 90}

- name: Safe moisture at 15.1 °C
  given: {moisture: 12.5, grain_temperature: 15.1, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 7, moisture_check: 90}

- name: Semi-safe moisture at 15 °C
  given: {moisture: 12.6, grain_temperature: 15, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 10, moisture_check: 30}

- name: Semi-safe moisture at 15.1 °C
  given: {moisture: 12.6, grain_temperature: 15.1, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 5, moisture_check: 30}

- name: Dangerous moisture at 15 °C
  given: {moisture: 15, grain_temperature: 15, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 5, moisture_check: 3}

- name: Dangerous moisture at 15.1 °C
  given: {moisture: 15, grain_temperature: 15.1, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  expect: {temperature_check: 1, moisture_check: 3}

- name: Ordinary grain of safe moisture at 15 °C takes the shorter period
  given: {pests: maize_weevil, density: 4, bagged: no, moisture: 12, grain_temperature: 15,
          grain: wheat, safe_moisture: 12.5, dangerous_moisture: 15}
  expect: {temperature_check: 10}

- name: Ordinary grain of safe moisture at 16 °C takes the shorter period
  given: {pests: maize_weevil, density: 4, bagged: no, moisture: 12, grain_temperature: 16,
          grain: wheat, safe_moisture: 12.5, dangerous_moisture: 15}
  expect: {temperature_check: 5}

- name: The standard has no temperature period for severe grain, and the advice says so
  given: {pests: maize_weevil, density: 40, bagged: no, moisture: 12, grain_temperature: 16,
          grain: wheat, safe_moisture: 12.5, dangerous_moisture: 15}
  expect: {temperature_check: 7}
  warns: [by_moisture_alone]

- name: Safe moisture is never assumed
  given: {grain: wheat, pests: none, moisture: 12, grain_temperature: 16}
  undecided: [moisture_check, temperature_check]

- name: Pests are checked every 30 days at 14.9 °C
  given: {grain_temperature: 14.9, after_eradication: no}
  expect: {pest_check: 30}

- name: Pests are checked every 15 days at 15 °C
  given: {grain_temperature: 15, after_eradication: no}
  expect: {pest_check: 15}

- name: Pests are checked every 15 days at 25 °C
  given: {grain_temperature: 25, after_eradication: no}
  expect: {pest_check: 15}

- name: Pests are checked every 7 days at 25.1 °C
  given: {grain_temperature: 25.1, after_eradication: no}
  expect: {pest_check: 7}

- name: After dangerous grain was treated, pests are checked weekly
  given: {grain_temperature: 10, after_eradication: yes}
  expect: {pest_check: 7}

- name: New grain is watched more closely
  given: {new_crop: yes}
  warns: [new_crop_is_watched]

- name: Dangerous moisture is checked whenever it warms
  given: {moisture: 16, warming: yes, grain: wheat, pests: none, safe_moisture: 12.5,
          dangerous_moisture: 15}
  warns: [dangerous_and_warming]

- name: A mean of 15 °C and a hottest spot of 20 °C leave the class low
  given: {grain_temperature: 15, hottest_spot: 20}
  expect: {best_class: low}

- name: A mean of 15.1 °C and a hottest spot of 20 °C leave the class quasi_low
  given: {grain_temperature: 15.1, hottest_spot: 20}
  expect: {best_class: quasi_low}

- name: A mean of 15 °C and a hottest spot of 20.1 °C leave the class quasi_low
  given: {grain_temperature: 15, hottest_spot: 20.1}
  expect: {best_class: quasi_low}

- name: A mean of 20 °C and a hottest spot of 25 °C leave the class quasi_low
  given: {grain_temperature: 20, hottest_spot: 25}
  expect: {best_class: quasi_low}

- name: A mean of 20.1 °C and a hottest spot of 25 °C leave the class neither
  given: {grain_temperature: 20.1, hottest_spot: 25}
  expect: {best_class: neither}

- name: A mean of 20 °C and a hottest spot of 25.1 °C leave the class neither
  given: {grain_temperature: 20, hottest_spot: 25.1}
  expect: {best_class: neither}

- name: The class of 2% oxygen is deficit
  given: {oxygen: 2}
  expect: {oxygen_class: deficit}

- name: The class of 2.1% oxygen is low
  given: {oxygen: 2.1}
  expect: {oxygen_class: low}

- name: The class of 11.9% oxygen is low
  given: {oxygen: 11.9}
  expect: {oxygen_class: low}

- name: The class of 12% oxygen is ordinary
  given: {oxygen: 12}
  expect: {oxygen_class: ordinary}

- name: Wheat keeps 3 to 5 years
  given: {grain: wheat}
  expect: {years_least: 3, years_most: 5}

- name: Paddy keeps 2 to 3 years
  given: {grain: paddy}
  expect: {years_least: 2, years_most: 3}

- name: Maize keeps 1 to 3 years
  given: {grain: maize}
  expect: {years_least: 1, years_most: 3}

- name: Soybean keeps 1 to 2 years
  given: {grain: soybean}
  expect: {years_least: 1, years_most: 2}

- name: At the limits of intake nothing is remarked
  given: {impurities: 1.0, lot_difference: 4.9, moisture: 15.5, safe_moisture: 12.5}
  warns: []

- name: Past the limits of intake each is remarked
  given: {impurities: 1.1, lot_difference: 5, moisture: 15.6, safe_moisture: 12.5}
  warns: [too_many_impurities, lots_differ, use_a_dryer]

- name: A point 3 °C above its layer is taken for heating
  given: {spot_excess: 3}
  expect: {warming: yes}

- name: A point 2.9 °C above is not
  given: {spot_excess: 2.9}
  expect: {warming: ~}

- name: A rise in cooling weather is taken for heating
  given: {rising_in_cold: yes}
  expect: {warming: yes}

- name: Heating by wet grain in wheat
  given: {grain: wheat, warming: yes, heating_cause: wet_grain, fumigated: no, purpose: none}
  expect: {heating_response: cool_then_dry}

- name: Heating by infestation in wheat
  given: {grain: wheat, warming: yes, heating_cause: infestation, fumigated: no, purpose: none}
  expect: {heating_response: fumigate_first}

- name: Heating by impurity pocket in wheat
  given: {grain: wheat, warming: yes, heating_cause: impurity_pocket, fumigated: no, purpose: none}
  expect: {heating_response: remove_impurities}

- name: Heating by after ripening in wheat
  given: {grain: wheat, warming: yes, heating_cause: after_ripening, fumigated: no, purpose: none}
  expect: {heating_response: await_ventilation}

- name: Heating by wet grain in rapeseed
  given: {grain: rapeseed, warming: yes, heating_cause: wet_grain, fumigated: no, purpose: none}
  expect: {heating_response: cool_and_dry_now}

- name: After-ripening is ventilated when the air allows
  given: {warming: yes, heating_cause: after_ripening, purpose: cooling, grain: wheat, moisture: 14,
          safe_moisture: 12.5, grain_temperature: 20, air_temperature: 10, air_humidity: 80,
          running: no, subtropical: no, cold_store: no}
  expect: {heating_response: ventilate_heat_away}

- name: Heating by pests is ventilated once it was fumigated
  given: {warming: yes, heating_cause: infestation, fumigated: yes, purpose: cooling, grain: wheat,
          moisture: 14, safe_moisture: 12.5, grain_temperature: 20, air_temperature: 10,
          air_humidity: 80, running: no, subtropical: no, cold_store: no}
  expect: {heating_response: ventilate_heat_away}

- name: Heating by pests is not ventilated before that
  given: {warming: yes, heating_cause: infestation, fumigated: no, purpose: cooling, grain: wheat,
          moisture: 14, safe_moisture: 12.5, grain_temperature: 20, air_temperature: 10,
          air_humidity: 80, running: no, subtropical: no, cold_store: no}
  expect: {ventilation: do_not_ventilate, heating_response: fumigate_first}

- name: Slight condensation is turned and aired
  given: {condensation: slight, cold_store: no, warming: no}
  expect: {condensation_response: turn_and_air}

- name: A cold store stays shut in muggy weather
  given: {condensation: slight, cold_store: yes, muggy: yes}
  expect: {condensation_response: turn_surface}

- name: Nothing is opened while the kind of store is unknown
  given: {condensation: slight, warming: no}
  undecided: [condensation_response]

- name: Drops are ventilated when the air allows
  given: {condensation: drops, purpose: cooling, grain: wheat, moisture: 14, safe_moisture: 12.5,
          grain_temperature: 20, air_temperature: 10, air_humidity: 80, running: no,
          subtropical: no, cold_store: no, warming: no}
  expect: {condensation_response: ventilate_pile}

- name: Otherwise the layer is taken out
  given: {condensation: drops, air_temperature: 19, purpose: cooling, grain: wheat, moisture: 14,
          safe_moisture: 12.5, grain_temperature: 20, air_humidity: 80, running: no,
          subtropical: no, cold_store: no, warming: no}
  expect: {condensation_response: take_layer_out}

- name: Condensation within is turned out
  given: {condensation: within, purpose: none}
  expect: {condensation_response: turn_out}

- name: With no condensation there is nothing to do
  given: {condensation: none}
  expect: {condensation_response: no_condensation}

- name: Limits of moisture in the wrong order are remarked
  given: {safe_moisture: 14, dangerous_moisture: 13}
  warns: [limits_in_order]

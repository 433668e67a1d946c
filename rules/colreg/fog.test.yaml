# What sets each test apart is written first. Bearings are true, and ranges are in nautical miles.

- name: In fog nobody stands on, and no manoeuvre is signalled
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard, signal: no_signal, fog_signal: P}
  because: [nobody_stands_on, not_to_port_in_fog]

- name: A ship that is in sight in fog is under the ordinary rules
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, detected_by: sight}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [stand_on_keeps_course]

- name: Own ship does not turn towards a ship on her starboard quarter
  given: {ships: [{name: A, bearing: 135, range: 2.5, course: 345, speed: 16, type: power}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {starboard_barred: yes, port_barred: no}
  because: [not_towards_her_in_fog]

- name: With another ahead, both turns are barred
  given: {ships: [{name: A, bearing: 135, range: 2.5, course: 345, speed: 16, type: power},
                  {name: B, bearing: 45, range: 6, course: 270, speed: 12, type: power}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {starboard_barred: yes, port_barred: yes}
  because: [turns_clash]

- name: A fog signal forward of the beam brings own ship down to steerage way
  given: {ships: [{name: A, bearing: 20, type: power, detected_by: fog_signal}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: reduce_to_steerage_way, new_speed: 3}
  because: [fog_signal_ahead]

- name: So do close quarters ahead that cannot be avoided
  given: {ships: [{name: A, bearing: 0, range: 1.5, course: 180, speed: 12, type: power}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {new_speed: 3}
  because: [last_resort]

- name: A stopped motor vessel sounds two prolonged blasts
  given: {ships: [],
          visibility: restricted, own_speed: 0, waters: open_sea, own_type: power,
          own_state: underway, own_course: 0, own_length: 120, own_towing: no}
  expect: {fog_signal: PP}
  because: [safe_speed_in_fog]

- name: A tug sounds one prolonged blast and two short
  given: {ships: [],
          visibility: restricted, own_towing: yes, waters: open_sea, own_type: power,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120}
  expect: {fog_signal: PSS}

- name: The last vessel of a tow sounds one prolonged blast and three short
  given: {ships: [],
          visibility: restricted, own_type: towed, last_manned_tow: yes, waters: open_sea,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {fog_signal: PSSS}

- name: A long ship at anchor uses bell and gong
  given: {ships: [],
          visibility: restricted, own_state: at_anchor, own_speed: 0, waters: open_sea,
          own_type: power, own_course: 0, own_length: 120, own_towing: no}
  expect: {fog_signal: bell_and_gong}

- name: A vessel fishing at anchor keeps to her whistle
  given: {ships: [],
          visibility: restricted, own_state: at_anchor, own_speed: 0, own_type: fishing,
          waters: open_sea, own_course: 0, own_length: 120, own_towing: no}
  expect: {fog_signal: PSS}

- name: A small craft aground may make any efficient sound
  given: {ships: [],
          visibility: restricted, own_state: aground, own_speed: 0, own_length: 15,
          waters: open_sea, own_type: power, own_course: 0, own_towing: no}
  expect: {fog_signal: strokes_and_bell}
  because: [small_craft_in_fog]

- name: Where both turns are barred and slowing cannot help, Rule 2(b) allows a turn
  given: {ships: [{name: A, bearing: 0, range: 5, course: 180, speed: 12, type: power},
                  {name: B, bearing: 120, range: 3, course: 340, speed: 15, type: power}],
          visibility: restricted, waters: open_sea, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard, status: contested}
  because: [departure]

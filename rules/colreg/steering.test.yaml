# What sets each test apart is written first. Bearings are true, and ranges are in nautical miles.

- name: Head-on, own ship turns to starboard and sounds one short blast
  given: {ships: [{name: A, bearing: 0, range: 6, course: 180, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard, signal: S}
  because: [power_head_on, port_to_port]

- name: A ship that is nearly end-on on the port bow is taken as head-on
  given: {ships: [{name: A, bearing: 351, range: 6, course: 162, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [doubt_of_head_on]

- name: A ship crossing from starboard is given way to
  given: {ships: [{name: A, bearing: 45, range: 6, course: 270, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [power_crossing, pass_astern]

- name: For a ship crossing from port, own ship stands on
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed, signal: no_signal}
  because: [stand_on_keeps_course]

- name: When that ship does nothing, own ship sounds five blasts and acts, but not to port
  given: {ships: [{name: A, bearing: 315, range: 3, course: 90, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard, signal: SSSSS}
  because: [stand_on_may_act, not_to_port_for_her]

- name: At the last she must act
  given: {ships: [{name: A, bearing: 315, range: 1.2, course: 90, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [stand_on_must_act]

- name: Standing on for one ship and giving way to another is a clash under Rule 2
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power},
                  {name: B, bearing: 45, range: 6, course: 270, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [duties_clash]

- name: A yacht that overtakes a motor vessel keeps clear
  given: {ships: [{name: A, bearing: 0, range: 2, course: 0, speed: 6, type: power}],
          own_type: sailing, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard, signal: no_signal}
  because: [overtaking_keeps_clear]

- name: An overtaking ship that has drawn abeam is still overtaking
  given: {ships: [{name: A, bearing: 280, range: 1.5, course: 20, speed: 12, type: power, held_encounter: overtaking, held_role: give_way}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [role_holds]

- name: Without that history the same picture is a crossing, in which she stands on
  given: {ships: [{name: A, bearing: 280, range: 1.5, course: 20, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [power_crossing]

- name: Just short of the overtaking sector, she assumes that she is overtaking
  given: {ships: [{name: A, bearing: 315, range: 2, course: 25, speed: 9, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [doubt_of_overtaking]

- name: A ship being overtaken stands on
  given: {ships: [{name: A, bearing: 180, range: 2, course: 0, speed: 16, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [overtaken_stands_on]

- name: Power gives way to sail, from either side
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: sailing}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [power_gives_way]

- name: Sail gives way to a fishing vessel
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: fishing}],
          own_type: sailing, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [sail_gives_way]

- name: A fishing vessel gives way to one not under command
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: not_under_command}],
          own_type: fishing, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [fishing_gives_way]

- name: A fishing vessel stands on for a motor vessel to starboard
  given: {ships: [{name: A, bearing: 45, range: 6, course: 270, speed: 12, type: power}],
          own_type: fishing, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [she_gives_way]

- name: Two fishing vessels both keep clear
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: fishing}],
          own_type: fishing, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [not_ranked]

- name: Port tack gives way to starboard tack
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: sailing, wind_side: starboard}],
          own_type: sailing, own_wind_side: port, waters: open_sea, visibility: clear,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [opposite_tacks]

- name: On the same tack, the leeward vessel stands on
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: sailing, wind_side: port, to_windward: yes}],
          own_type: sailing, own_wind_side: port, waters: open_sea, visibility: clear,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [same_tack]

- name: On port tack and unsure of hers, own ship gives way
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: sailing, wind_side: uncertain, to_windward: yes}],
          own_type: sailing, own_wind_side: port, waters: open_sea, visibility: clear,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [tack_in_doubt]

- name: A ship at anchor is avoided
  given: {ships: [{name: A, bearing: 0, range: 3, course: 0, speed: 0, type: power, state: at_anchor}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [clear_of_stationary]

- name: A ship that passes wide calls for nothing
  given: {ships: [{name: A, bearing: 30, range: 6, course: 180, speed: 12, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed, status: firm}
  because: [hold_on]

- name: Once the way is clear, own ship steers for her goal
  given: {ships: [{name: A, bearing: 200, range: 2, course: 180, speed: 12, type: power, held_encounter: head_on, held_role: give_way}],
          goal_bearing: 320, goal_range: 6, waters: open_sea, visibility: clear, own_type: power,
          own_state: underway, own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: resume_course, new_course: 320}
  because: [back_to_the_route]

- name: Until then she comes back to a course that passes clear
  given: {ships: [{name: A, bearing: 300, range: 0.8, course: 0, speed: 9, type: power, held_encounter: overtaking, held_role: give_way}],
          own_course: 30, goal_bearing: 350, goal_range: 8, waters: open_sea, visibility: clear,
          own_type: power, own_state: underway, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: ease_back}
  because: [part_of_the_way_back]

- name: Port to port, she gives way who has the other finer on her bow
  given: {ships: [{name: A, bearing: 352, range: 0.7, course: 235, speed: 8, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_course: 0, own_speed: 12}
  expect: {must_act: yes, key_role: give_way, key_encounter: crossing_from_starboard}
  because: [red_to_red]

- name: A stand-on vessel holds on while the other passes astern at a safe distance
  given: {ships: [{name: A, bearing: 305, range: 2.77, course: 78.3, speed: 5.5, type: power}],
          waters: open_sea, visibility: clear, own_type: power, own_course: 343.5, own_speed: 10}
  expect: {manoeuvre: keep_course_and_speed, signal: no_signal}
  because: [stand_on_keeps_course, crossing_close_ahead]

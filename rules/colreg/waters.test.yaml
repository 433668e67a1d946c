# What sets each test apart is written first. Bearings are true, and ranges are in nautical miles.

- name: A stand-on vessel acts early for one constrained by her draught
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: constrained_by_draught}],
          waters: open_sea, visibility: clear, own_type: power, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [deep_draught, act_not_to_impede]

- name: A seaplane keeps well clear
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power}],
          own_type: seaplane, waters: open_sea, visibility: clear, own_state: underway,
          own_course: 0, own_speed: 12, own_length: 120, own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [aircraft_keep_clear]

- name: A small craft does not impede a ship confined to the channel
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, confined: yes}],
          waters: narrow_channel, own_passage: following, channel_event: nothing, own_length: 15,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_towing: no}
  expect: {must_act: yes}
  because: [small_craft_in_channel]

- name: Nor does a ship that crosses the channel
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, confined: yes}],
          waters: narrow_channel, own_passage: crossing, channel_event: nothing,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [crossing_the_channel]

- name: A fishing vessel impedes nobody in the channel
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, confined: no}],
          waters: narrow_channel, own_passage: following, channel_event: nothing,
          own_type: fishing, visibility: clear, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {must_act: yes}
  because: [fishing_in_channel]

- name: Overtaking in a channel is asked for by whistle
  given: {ships: [{name: A, bearing: 0, range: 1, course: 0, speed: 6, type: power, confined: no}],
          waters: narrow_channel, own_passage: following, channel_event: passing_her_port,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {signal: PPSS}
  because: [overtaking_in_channel]

- name: A blind bend takes one prolonged blast
  given: {ships: [],
          waters: narrow_channel, own_passage: following, channel_event: blind_bend,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {signal: P}
  because: [keep_to_starboard]

- name: Following a lane gives no right of way
  given: {ships: [{name: A, bearing: 45, range: 6, course: 270, speed: 12, type: power, following_lane: no}],
          waters: separation_scheme, own_passage: following, flow_direction: 0, visibility: clear,
          own_type: power, own_state: underway, own_course: 0, own_speed: 12, own_length: 120,
          own_towing: no}
  expect: {manoeuvre: turn_to_starboard}
  because: [no_right_of_way]

- name: A yacht does not impede a ship in the lane
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, following_lane: yes}],
          waters: separation_scheme, own_passage: following, flow_direction: 0, own_type: sailing,
          visibility: clear, own_state: underway, own_course: 0, own_speed: 12, own_length: 120,
          own_towing: no}
  expect: {must_act: yes}
  because: [small_craft_in_scheme]

- name: Nor does a fishing vessel
  given: {ships: [{name: A, bearing: 315, range: 6, course: 90, speed: 12, type: power, following_lane: yes}],
          waters: separation_scheme, own_passage: following, flow_direction: 0, own_type: fishing,
          visibility: clear, own_state: underway, own_course: 0, own_speed: 12, own_length: 120,
          own_towing: no}
  expect: {must_act: yes}
  because: [fishing_in_scheme]

- name: A lane is followed with its flow
  given: {ships: [],
          waters: separation_scheme, own_passage: following, flow_direction: 180,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [follow_the_lane]

- name: A lane is crossed at right angles
  given: {ships: [],
          waters: separation_scheme, own_passage: crossing, flow_direction: 45, visibility: clear,
          own_type: power, own_state: underway, own_course: 0, own_speed: 12, own_length: 120,
          own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [cross_at_right_angles]

- name: Through traffic keeps out of the inshore zone
  given: {ships: [],
          waters: separation_scheme, own_passage: inshore_zone, flow_direction: 0,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [inshore_zone_is_not_for_through_traffic]

- name: And out of the separation zone
  given: {ships: [],
          waters: separation_scheme, own_passage: separation_zone, flow_direction: 0,
          visibility: clear, own_type: power, own_state: underway, own_course: 0, own_speed: 12,
          own_length: 120, own_towing: no}
  expect: {manoeuvre: keep_course_and_speed}
  because: [out_of_the_separation_zone]

- name: A hot pump that is prone to fire stops
  given: {heat: 90, load: 5, unit: old_pump}
  expect: {action: stop}
  because: [fire_risk]

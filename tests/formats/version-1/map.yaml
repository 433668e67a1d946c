version: 1
columns:
  T: {attribute: heat, unit: degF}
  M:
    attribute: unit
    codes: {1: old_pump, 2: new_pump}

format: 1
table: bands
inputs: [heat]
outputs: [band]
rows: |
  heat  | band
  < 60  | cool
  >= 60 | warm

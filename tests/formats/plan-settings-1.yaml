version: 1
constants:
  load: '5'
budgets:
  rows: '1'
unit_costs:
  '*': 80元/row
group_by: unit

format: 1
title: {en: Pumps, zh: 水泵}
attributes:
  heat: {type: number, unit: degC, range: [0, 200]}
  load: {type: number}
  unit: {type: taxonomy, values_from: machine, weight: 0}
  wear: {type: number, unit: mm, ask: no, weight: 0}
models:
  wearing: {component: ga-bp, inputs: [heat, load], target: wear, settings: {hidden: 2, networks: 1}}
decisions:
  action: {values: [run, slow, stop]}

format: 1
types:
  machine: {en: machine}
  fault: {en: fault}
relations:
  suffers: {from: machine, to: fault}

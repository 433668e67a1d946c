"""A small synthetic domain in which each group of cases exercises one branch of the cycle."""

VOCABULARY = """
attributes:
  heat: {type: number, range: [0, 200], unit: degC, weight: 2, measure: {kind: linear, reach: 20}}
  noise: {type: ordinal, values: [low, medium, high], measure: equality}
  leak: {type: yes/no, weight: 0}
  spare: {type: yes/no, weight: 0}
  age: {type: number, weight: 0}
decisions:
  action:
    values:
      run:
      slow:
      stop:
      grease:
      clean:
      service: {combines: [grease, clean, slow]}
    parameters:
      speed: {type: number}
retrieval: {neighbours: 3, threshold: 0.6}
"""

CASES = """
case_id,heat,noise,action,speed
a1,40,low,run,100
a2,41,low,run,90
a3,42,low,run,80
b1,79,medium,slow,50
b2,81,medium,run,70
c1,119,high,slow,40
c2,122,high,stop,
d1,160,low,service,
"""

AGREED = {"heat": 40, "noise": "low"}
TIED = {"heat": 80, "noise": "medium"}
SPLIT = {"heat": 120, "noise": "high"}
UNMATCHED = {"heat": 5, "noise": "high"}
COMBINED = {"heat": 160, "noise": "low"}

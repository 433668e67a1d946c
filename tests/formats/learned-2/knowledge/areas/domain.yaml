# Drafted from areas. Edit it freely; `casuist check areas` finds mistakes.
format: 1
title: areas

# What is known about each problem. Each attribute may have:
#   type      number, category, ordinal, yes/no, date, angle, set, taxonomy or text
#   label     its name for people, as in {en: Height, zh: 高度}
#   question  what a consultation asks
#   aliases   other headers that its column may have
#   open      yes: a value that is not listed is noted; no: it makes the row invalid
#   seen      the range of the past cases; a number outside it is noted
#   range     limits, as in [0, 100]; a number outside them makes the row invalid
#   weight    how much it counts in comparing cases (1 is usual, 0 leaves it out);
#             where none is given, `casuist learn` chooses
attributes:
  length:
    type: number
    seen: [1, 19]
  width:
    type: number
    seen: [1, 19]

# What is to be decided.
decisions:
  area:
    type: number
    seen: [4, 304]

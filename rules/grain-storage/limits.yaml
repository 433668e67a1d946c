- table: heating_responses
  title: {en: Heating by its cause, zh: 按原因处理发热}
  source: GB/T 29890-2013, 8.7.2
  when: not needs_cooling
  hit: first
  inputs: [is_heating, grain, heating_cause]
  outputs: [recommend heating_response]
  rows: |
    is_heating | grain   | heating_cause   | heating_response
    no      | -       | -               | no_heating
    yes     | oilseed | -               | cool_and_dry_now
    yes     | -       | wet_grain       | cool_then_dry
    yes     | -       | infestation     | fumigate_first
    yes     | -       | impurity_pocket | remove_impurities

- table: drying_limits
  title: {en: Highest moisture for drying by ventilation, zh: 通风降水的水分上限}
  source: LS/T 1202-2002, 7.2
  when: grain in (paddy, maize, wheat, soybean, rapeseed)
  inputs: [grain, paddy_season, subtropical]
  outputs: [{name: drying_limit, unit: "%", label: {en: Limit for drying, zh: 通风降水水分上限}}]
  rows: |
    grain    | paddy_season | subtropical | drying_limit
    paddy    | early        | no          | 16
    paddy    | early        | yes         | 15
    paddy    | late         | -           | 18
    maize    | -            | no          | 20
    maize    | -            | yes         | 16
    wheat    | -            | -           | 16
    soybean  | -            | -           | 18
    rapeseed | -            | -           | 10

- table: storage_life
  title: {en: Years storable at safe moisture, zh: 安全水分下的储藏年限}
  source: GB/T 29890-2013, 8.5
  when: grain in (wheat, paddy, maize, soybean)
  inputs: [grain]
  outputs:
    - {name: years_least, label: {en: Fewest years storable, zh: 最短储藏年限}}
    - {name: years_most, label: {en: Most years storable, zh: 最长储藏年限}}
  rows: |
    grain   | years_least | years_most
    wheat   | 3           | 5
    paddy   | 2           | 3
    maize   | 1           | 3
    soybean | 1           | 2

- table: trap_bands
  title: {en: Probe traps against sieving, zh: 探管诱捕量与虫口密度的对应}
  source: GB/T 29890-2013, table B.1 // GB/T 29890-2013，表 B.1
  inputs: [trap_catch]
  outputs: [{name: trap_density, label: {en: Density that the catch implies, zh: 诱捕量对应的虫口密度}}]
  rows: |
    trap_catch | trap_density
    <= 10      | "0–5"
    (10..20]   | "6–30"
    > 20       | "31+"

# The standard gives these nine points. Between them the days are interpolated.
- table: freezing
  title: {en: Days of cold that kill, zh: 冷冻杀虫所需天数}
  source: GB/T 29890-2013, table 2 // GB/T 29890-2013，表 2
  hit: interpolate
  inputs: [grain_temperature, moisture]
  outputs: [{name: freeze_days, unit: d, label: {en: Time for cold to kill, zh: 冷冻杀虫所需时间}}]
  rows: |
    grain_temperature | moisture | freeze_days
    0                 | 11       | 32
    -5                | 11       | 20
    -10               | 11       | 10
    0                 | 14       | 60
    -5                | 14       | 33
    -10               | 14       | 15
    0                 | 18       | 110
    -5                | 18       | 75
    -10               | 18       | 32

- table: growth
  title: {en: Where a population increases, zh: 种群增长条件}
  source: GB/T 29890-2013, table C.1 // GB/T 29890-2013，表 C.1
  inputs: [likely_pest]
  outputs: &growth
    - {name: lowest_temperature, unit: °C, label: {en: Lowest temperature, zh: 最低温度}}
    - {name: best_from, unit: °C, label: {en: Best from, zh: 最适温度下限}}
    - {name: best_to, unit: °C, label: {en: Best up to, zh: 最适温度上限}}
    - {name: lowest_humidity, unit: "%", label: {en: Lowest humidity, zh: 最低湿度}}
    - {name: growth_is_checked, label: {en: Figures are checked, zh: 数据已核实}}
  rows: |
    likely_pest           | lowest_temperature | best_from | best_to | lowest_humidity | growth_is_checked
    rice_weevil           | 17                 | 27        | 31      | 60              | yes
    lesser_grain_borer    | 23                 | 32        | 35      | 30              | yes
    adzuki_bean_weevil    | 19                 | 28        | 32      | 30              | yes
    grain_moth            | 16                 | 26        | 30      | 30              | yes
    indian_meal_moth      | 18                 | 28        | 32      | 40              | yes
    red_flour_beetle      | 22                 | 32        | 35      | 1               | yes
    confused_flour_beetle | 21                 | 30        | 33      | 1               | yes
    saw_toothed_beetle    | 21                 | 31        | 34      | 10              | yes
    rusty_grain_beetle    | 23                 | 32        | 35      | 10              | yes
    flour_mite            | 2.5                | 21        | 27      | 65              | yes
    bean_weevil           | 17                 | 27        | 31      | 30              | yes

- table: recalled_growth
  title: {en: Where a population increases, zh: 种群增长条件}
  source: From memory // 凭记忆
  unverified: yes
  inputs: [likely_pest]
  outputs: *growth
  rows: |
    likely_pest        | lowest_temperature | best_from | best_to | lowest_humidity | growth_is_checked
    maize_weevil       | 17                 | 27        | 31      | 60              | no
    cadelle            | -                  | 28        | 30      | -               | no
    coffee_bean_weevil | 22                 | 28        | 32      | 60              | no
    khapra_beetle      | 24                 | 33        | 37      | 1               | no

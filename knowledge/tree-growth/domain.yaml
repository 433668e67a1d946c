format: 1
title: {en: Tree growth, zh: 树木生长}
description:
  en: How a year's weather bears on a stand's growth, which past years were like it, and what to do.
  zh: 判断一年的天气对林分生长的影响，找出相似的年份，并给出建议。
notice:
  en: >-
    Weather alone often predicts ring growth no better than the mean does. The advice is a rule of
    thumb from no standard, and holds only for the site and species of the cases.
  zh: 仅凭天气预测年轮生长，往往并不优于平均值。建议只是经验性规则，不出自任何标准，且仅适用于案例所属的地点和树种。

attributes:
  year: {type: number, label: {en: Year, zh: 年份}, aliases: [年], weight: 0, ask: no}
  site: {type: text, label: {en: Site, zh: 样点}, aliases: [采样点, 地点], weight: 0, ask: no}
  species: {type: text, label: {en: Species, zh: 树种}, weight: 0, ask: no}
  series_count: {type: number, label: {en: Series measured, zh: 样本量}, weight: 0, ask: no}
  growth_rate:
    type: number
    label: {en: Measured growth rate, zh: 实测生长速率}
    unit: "%"
    weight: 0
    ask: no
  usual_rate:
    type: number
    label: {en: Usual growth rate, zh: 常年生长速率}
    help: {en: The radial growth of an ordinary year at the stand's age., zh: 林分在当前年龄、正常年份的径向生长速率。}
    unit: "%"
    range: [0, any]
    weight: 0
    ask: no
  predicted_index: {type: number, label: {en: Predicted index, zh: 预测指数}, weight: 0, ask: no}
  index_low: {type: number, label: {en: Lowest likely index, zh: 指数下限}, weight: 0, ask: no}
  index_high: {type: number, label: {en: Highest likely index, zh: 指数上限}, weight: 0, ask: no}
  beats_mean:
    type: yes/no
    label: {en: The weather predicted held-out years better than the mean, zh: 天气对留出年份的预测优于平均值}
    weight: 0
    ask: no

  # Each variable runs from the June before the ring to its September, as `casuist rings` names them.
  # Those that the cases lack are ignored. For another variable, copy a block and add it to `inputs`.
  temp_prev_jun: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last June, zh: 上年6月气温}}
  temp_prev_jul: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last July, zh: 上年7月气温}}
  temp_prev_aug: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last August, zh: 上年8月气温}}
  temp_prev_sep: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last September, zh: 上年9月气温}}
  temp_prev_oct: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last October, zh: 上年10月气温}}
  temp_prev_nov: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last November, zh: 上年11月气温}}
  temp_prev_dec: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature last December, zh: 上年12月气温}}
  temp_jan: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in January, zh: 1月气温}}
  temp_feb: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in February, zh: 2月气温}}
  temp_mar: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in March, zh: 3月气温}}
  temp_apr: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in April, zh: 4月气温}}
  temp_may: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in May, zh: 5月气温}}
  temp_jun: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in June, zh: 6月气温}}
  temp_jul: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in July, zh: 7月气温}}
  temp_aug: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in August, zh: 8月气温}}
  temp_sep: {type: number, unit: degC, range: [-75, 45], label: {en: Temperature in September, zh: 9月气温}}

  rain_prev_jun: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last June, zh: 上年6月降水量}}
  rain_prev_jul: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last July, zh: 上年7月降水量}}
  rain_prev_aug: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last August, zh: 上年8月降水量}}
  rain_prev_sep: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last September, zh: 上年9月降水量}}
  rain_prev_oct: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last October, zh: 上年10月降水量}}
  rain_prev_nov: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last November, zh: 上年11月降水量}}
  rain_prev_dec: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation last December, zh: 上年12月降水量}}
  rain_jan: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in January, zh: 1月降水量}}
  rain_feb: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in February, zh: 2月降水量}}
  rain_mar: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in March, zh: 3月降水量}}
  rain_apr: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in April, zh: 4月降水量}}
  rain_may: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in May, zh: 5月降水量}}
  rain_jun: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in June, zh: 6月降水量}}
  rain_jul: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in July, zh: 7月降水量}}
  rain_aug: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in August, zh: 8月降水量}}
  rain_sep: {type: number, unit: mm, range: [0, 9500], label: {en: Precipitation in September, zh: 9月降水量}}

  sun_prev_jun: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last June, zh: 上年6月日照百分率}}
  sun_prev_jul: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last July, zh: 上年7月日照百分率}}
  sun_prev_aug: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last August, zh: 上年8月日照百分率}}
  sun_prev_sep: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last September, zh: 上年9月日照百分率}}
  sun_prev_oct: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last October, zh: 上年10月日照百分率}}
  sun_prev_nov: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last November, zh: 上年11月日照百分率}}
  sun_prev_dec: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine last December, zh: 上年12月日照百分率}}
  sun_jan: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in January, zh: 1月日照百分率}}
  sun_feb: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in February, zh: 2月日照百分率}}
  sun_mar: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in March, zh: 3月日照百分率}}
  sun_apr: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in April, zh: 4月日照百分率}}
  sun_may: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in May, zh: 5月日照百分率}}
  sun_jun: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in June, zh: 6月日照百分率}}
  sun_jul: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in July, zh: 7月日照百分率}}
  sun_aug: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in August, zh: 8月日照百分率}}
  sun_sep: {type: number, unit: "%", range: [0, 100], label: {en: Sunshine in September, zh: 9月日照百分率}}

  cloud_prev_jun: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last June, zh: 上年6月云量}}
  cloud_prev_jul: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last July, zh: 上年7月云量}}
  cloud_prev_aug: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last August, zh: 上年8月云量}}
  cloud_prev_sep: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last September, zh: 上年9月云量}}
  cloud_prev_oct: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last October, zh: 上年10月云量}}
  cloud_prev_nov: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last November, zh: 上年11月云量}}
  cloud_prev_dec: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover last December, zh: 上年12月云量}}
  cloud_jan: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in January, zh: 1月云量}}
  cloud_feb: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in February, zh: 2月云量}}
  cloud_mar: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in March, zh: 3月云量}}
  cloud_apr: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in April, zh: 4月云量}}
  cloud_may: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in May, zh: 5月云量}}
  cloud_jun: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in June, zh: 6月云量}}
  cloud_jul: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in July, zh: 7月云量}}
  cloud_aug: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in August, zh: 8月云量}}
  cloud_sep: {type: number, unit: "%", range: [0, 100], label: {en: Cloud cover in September, zh: 9月云量}}

  ground_prev_jun: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last June, zh: 上年6月地面温度}}
  ground_prev_jul: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last July, zh: 上年7月地面温度}}
  ground_prev_aug: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last August, zh: 上年8月地面温度}}
  ground_prev_sep: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last September, zh: 上年9月地面温度}}
  ground_prev_oct: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last October, zh: 上年10月地面温度}}
  ground_prev_nov: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last November, zh: 上年11月地面温度}}
  ground_prev_dec: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature last December, zh: 上年12月地面温度}}
  ground_jan: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in January, zh: 1月地面温度}}
  ground_feb: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in February, zh: 2月地面温度}}
  ground_mar: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in March, zh: 3月地面温度}}
  ground_apr: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in April, zh: 4月地面温度}}
  ground_may: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in May, zh: 5月地面温度}}
  ground_jun: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in June, zh: 6月地面温度}}
  ground_jul: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in July, zh: 7月地面温度}}
  ground_aug: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in August, zh: 8月地面温度}}
  ground_sep: {type: number, unit: degC, range: [-75, 60], label: {en: Ground temperature in September, zh: 9月地面温度}}

decisions:
  growth_index:
    type: number
    label: {en: Growth index, zh: 生长指数}
    help: {en: Ring width over that of an ordinary year at the same age., zh: 年轮宽度与同龄正常年份宽度之比。}
    aliases: [年轮指数]
  action:
    label: {en: Advice, zh: 建议措施}
    values:
      inspect_for_stress: {en: inspect for stress before any felling, zh: 先调查林分受胁迫情况再安排采伐}
      routine: {en: carry on as planned, zh: 按原计划经营}
      remeasure_early: {en: check crowding earlier than planned, zh: 提前复测林分密度}
      cannot_tell: {en: the weather cannot tell this year from others, zh: 仅凭天气无法区分丰歉}
    compare: []

models:
  growth_network:
    component: iboa-rbf
    inputs: [temp_*, rain_*, sun_*, cloud_*, ground_*]
    target: growth_index
    outputs: {value: predicted_index, low: index_low, high: index_high}
    blocks: year
    population: [site, species]
    skill_flag: beats_mean
    settings: {keep: 6}

format: 1
title: {en: Grain temperature logs, zh: 粮情测温}
description:
  en: Finds hot spots, rises, gradients and faulty sensors in a depot's sensor log, and ranks the bins.
  zh: 从粮情测温记录中查找发热点、异常升温、层间温差和故障测点，并给各仓排序。
notice:
  en: The standards give no temperature limit for heating. These limits are unverified; probe the grain before you act.
  zh: 标准未规定发热的温度界限，此处的界限均未核实；处理前请先扦样复测。

aggregator:
  plugin: sensor-log
  settings:
    min_reading: -45    # A reading outside these two is a fault code, such as -85 or 999.
    max_reading: 80
    stuck_scans: 5      # A sensor is stuck if it repeats one value in this many scans,
    stuck_drift: 2      # while its peers move by this many °C.
    rise_days: 7        # A rise is measured over this many days, or since the previous scan.
    min_excess: 1.5     # The rules see only the sensors that exceed their peers by this many °C.
    axis_order: [row, column, layer]    # How a sensor's name such as 2-5-3 is read.

attributes:
  # ---- The columns of a log
  store:
    type: text
    label: {en: Bin, zh: 仓号}
    aliases: [silo, bin id, bin no, warehouse, 仓房, 仓房编号, 仓房名称, 仓房号, 仓名, 仓库, 廒间, 廒间号, 货位, 货位号]
    ask: no
  checked_on: {type: date, label: {en: Date, zh: 检测日期}, aliases: [day, 日期, 测温日期, 采集日期], ask: no}
  time:
    type: text
    label: {en: Time, zh: 检测时间}
    aliases: [timestamp, datetime, date time, 时间, 测温时间, 采集时间, 记录时间]
    ask: no
  sensor_row: {type: text, label: {en: Row, zh: 行号}, aliases: [行, 排, 排号], ask: no}
  sensor_column: {type: text, label: {en: Column, zh: 列号}, aliases: [col, 列], ask: no}
  cable:
    type: text
    label: {en: Cable, zh: 电缆号}
    aliases: [cable id, cable no, 电缆, 缆号, 电缆编号, 测温电缆, 根号]
    ask: no
  layer: {type: text, label: {en: Layer, zh: 层号}, aliases: [level, 层, 层数, 层次, 粮层], ask: no}
  sensor:
    type: text
    label: {en: Sensor, zh: 测点}
    aliases: [sensor id, point, 测点号, 测点编号, 测温点, 点号, 传感器, 传感器编号]
    ask: no
  reading:
    type: number
    label: {en: Temperature, zh: 温度}
    aliases: [temp, value, 粮温, 温度值, 测点温度]
    unit: °C
    ask: no
  readings:
    type: text
    label: {en: All readings in one cell, zh: 温度值集合}
    aliases: [temperatures, 粮食温度值集合, 测点数据, 温度数据]
    ask: no
  air_temperature:
    type: number
    label: {en: Air temperature, zh: 气温}
    question: {en: What is the temperature outside?, zh: 仓外气温是多少？}
    aliases: [air, air temp, ambient, outside temperature, 外温, 大气温度, 仓外温度, 仓房外温]
    unit: °C
  store_temperature:
    type: number
    label: {en: Headspace temperature, zh: 仓温}
    aliases: [headspace, headspace temp, 内温, 仓内温度, 仓房内温]
    unit: °C
    ask: no

  # ---- The measures of one scan, which the plug-in computes
  latest: {type: yes/no, label: {en: Latest scan of the bin, zh: 本仓最近一次检测}, assume: yes}
  grain_temperature:
    type: number
    label: {en: Mean grain temperature, zh: 平均粮温}
    unit: °C
  hottest_spot: {type: number, label: {en: Highest temperature, zh: 最高粮温}, unit: °C}
  hottest_position: {type: text, label: {en: Hottest sensor, zh: 最高温测点}, ask: no}
  bulk_rise: {type: number, label: {en: Median rise, zh: 整仓升温}, unit: °C}
  interval: {type: number, label: {en: Period of the rise, zh: 升温历时}, unit: d}
  layer_step: {type: number, label: {en: Largest step between layers, zh: 最大层间温差}, unit: °C}
  step_position: {type: text, label: {en: Sensor at that step, zh: 层间温差最大处}, ask: no}
  sensor_count: {type: number, label: {en: Number of sensors, zh: 测点数}, range: [1, any]}
  fault_count: {type: number, label: {en: Number of faulty sensors, zh: 故障测点数}, range: [0, any]}
  faults: {type: text, label: {en: Faulty sensors, zh: 故障测点}, ask: no}
  stuck_temperature:
    {type: number, label: {en: Highest stuck reading, zh: 卡滞测点最高读数}, unit: °C, ask: no}

tables:
  spots:
    label: {en: Warm sensors, zh: 偏高测点}
    attributes:
      rank: {type: number, label: {en: Rank, zh: 序号}}
      position: {type: text, label: {en: Position, zh: 位置}}
      temperature: {type: number, label: {en: Reading, zh: 读数}, unit: °C}
      excess: {type: number, label: {en: Above its peers, zh: 高出同类测点}, unit: °C}
      rise: {type: number, label: {en: Rise beyond its peers, zh: 比同类测点多升}, unit: °C}
      failed: {type: yes/no, label: {en: Has since failed, zh: 此后已失效}}
      peak: {type: yes/no, label: {en: Centre of its spot, zh: 是高温区中心}}

decisions:
  action:
    label: {en: Action, zh: 处置}
    compare: []
    values:
      probe_today: {en: probe the grain today, zh: 当天扦样复测}
      measure_again: {en: measure again tomorrow, zh: 次日再测}
      check_condensation: {en: look for condensation, zh: 检查是否结露}
      repair_sensors: {en: repair the sensors, zh: 检修测温系统}
      routine: {en: routine checks, zh: 常规检测}
      superseded: {en: superseded by a later scan, zh: 已有更新的检测}
    no_action: [routine, superseded]
    parameters:
      location: {type: text, label: {en: Where, zh: 部位}}
  condition:
    label: {en: Condition, zh: 粮情}
    compare: []
    values:
      heating: {en: hot spot, zh: 疑似发热}
      rising: {en: abnormal rise, zh: 异常升温}
      steep: {en: steep gradient, zh: 层间温差过大}
      unmonitored: {en: too many faulty sensors, zh: 故障测点过多}
      normal: {en: normal, zh: 正常}

record: {key: store, date: checked_on}

plan:
  priority: urgency
  budget: rows=1000

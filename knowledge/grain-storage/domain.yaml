format: 1
title: {en: Grain storage, zh: 储粮管理}
description:
  en: Pest grade and control, ventilation, heating, condensation and inspection periods for one store.
  zh: 判定一个仓房的虫粮等级、防治措施、通风条件、发热与结露处理以及检测周期。
notice:
  en: >-
    Advice for a keeper, from GB/T 29890-2013 and LS/T 1202-2002; later editions were not checked.
    It gives no pesticide doses: only qualified staff may fumigate.
  zh: 本建议供保管员参考，依据 GB/T 29890-2013 和 LS/T 1202-2002，未核对此后的版本。不提供药剂用量，熏蒸只能由有资质的人员实施。

attributes:
  # ---- The grain
  store:
    type: text
    label: {en: Store, zh: 仓号}
    question: {en: Which bin is this about?, zh: 是哪个仓？}
    aliases: [bin, 仓房编号, 廒间号]
    weight: 0
  checked_on: {type: date, label: {en: Date of the check, zh: 检测日期}, ask: no, weight: 0}
  sensor_layer: {type: text, label: {en: Layer of a sensor, zh: 层号}, aliases: [layer, 层], ask: no, weight: 0}
  grain:
    type: taxonomy
    values_from: commodity
    label: {en: Grain, zh: 粮种}
    question: {en: What is stored?, zh: 储存的是什么粮油？}
    aliases: [品种]
    weight: 2
  moisture:
    type: number
    label: {en: Moisture, zh: 水分}
    question: {en: What is the grain's moisture?, zh: 粮食水分是多少？}
    aliases: [moisture content, 含水量, 含水率, 粮食水分]
    unit: "%"
    range: [2, 45]
    measure: {kind: linear, reach: 6}
  safe_moisture:
    type: number
    label: {en: Safe moisture, zh: 安全水分}
    question:
      en: What is the safe moisture of this grain at your site?
      zh: 本库规定的该粮种安全水分是多少？
    help:
      en: >-
        The standard gives no number, because it depends on the local summer: use your depot's own.
        Unverified typical values: wheat and soybean 12.5, indica paddy 13.5, maize 14, japonica paddy 14.5.
      zh: 安全水分取决于当地夏季气候，标准未给出数值，请按本库规定填写。常见值（未核实）：小麦、大豆 12.5，籼稻 13.5，玉米 14，粳稻 14.5。
    unit: "%"
    range: [2, 25]
  dangerous_moisture:
    type: number
    label: {en: Dangerous moisture, zh: 危险水分}
    question:
      en: From what moisture does your site count this grain as dangerous?
      zh: 本库规定的该粮种危险水分是多少？
    unit: "%"
    range: [2, 35]
  grain_temperature:
    type: number
    label: {en: Grain temperature, zh: 粮温}
    question: {en: What is the mean temperature of the grain?, zh: 平均粮温是多少？}
    aliases: [平均粮温, 粮食温度]
    unit: °C
    range: [-45, 80]
    weight: 2
    measure: {kind: linear, reach: 15}
  hottest_spot:
    type: number
    label: {en: Hottest spot, zh: 最高粮温}
    question: {en: What is the highest temperature in the grain?, zh: 最高粮温是多少？}
    unit: °C
    range: [-45, 90]
  impurities: {type: number, label: {en: Impurities, zh: 杂质}, unit: "%", range: [0, 100]}
  lot_difference:
    {type: number, label: {en: Temperature gap between lots, zh: 批次温差}, unit: °C, range: [0, 80]}
  oxygen: {type: number, label: {en: Oxygen, zh: 氧气浓度}, unit: "%", range: [0, 25]}
  new_crop: {type: yes/no, label: {en: Harvested within three months, zh: 新粮}}

  # ---- Pests
  pests:
    type: set
    values_from: pest
    label: {en: Pests, zh: 害虫}
    question: {en: Which live pests were found?, zh: 发现了哪些活的害虫？}
    help: {en: Answer "none" if there were none., zh: 没有发现请答“无”。}
    aliases: [insects, 活虫, 虫害, 虫]
    weight: 3
  signs:
    type: set
    values_from: sign
    label: {en: Signs, zh: 虫害迹象}
    question: {en: What do the insects or the damage look like?, zh: 虫体或被害粮粒有什么特征？}
    assume: none
  likely_pest:
    type: taxonomy
    values_from: pest
    label: {en: The one pest, zh: 单一虫种}
    ask: no
    weight: 2
  density:
    type: number
    label: {en: Pest density, zh: 虫口密度}
    question:
      en: How many live pests per kg were sieved at the worst sampling point?
      zh: 虫口最多的取样点，每千克筛出多少头活虫？
    help:
      en: Take the highest point, not the mean. Insects in the air space do not count.
      zh: 取各点最大值而非平均值。散装粮仓内空间的害虫不计。
    aliases: [害虫密度]
    unit: 头/kg
    range: [0, any]
  main_density:
    type: number
    label: {en: Main pest density, zh: 主要害虫密度}
    question:
      en: How many of the ten main pests per kg, at the point with most of them?
      zh: 主要害虫最多的取样点，每千克有多少头主要害虫？
    aliases: [主要害虫, main pests]
    unit: 头/kg
    range: [0, any]
  bagged:
    type: yes/no
    label: {en: Bagged, zh: 包装粮}
    question: {en: Is the grain in bags?, zh: 是包装粮吗？}
    aliases: [袋装]
    assume: no
  bag_count:
    type: number
    label: {en: Pests outside a bag, zh: 包外虫数}
    question: {en: How many live pests are on the outside of the worst bag?, zh: 虫最多的粮包，包外有多少头活虫？}
    unit: 头
    range: [0, any]
  bag_main_count:
    type: number
    label: {en: Main pests outside a bag, zh: 包外主要害虫数}
    question: {en: How many of those are main pests?, zh: 其中主要害虫有多少头？}
    unit: 头
    range: [0, any]
  mite_density:
    type: number
    label: {en: Mite density, zh: 螨类密度}
    question: {en: How many mites are there per kg?, zh: 每千克有多少头螨？}
    unit: 头/kg
    range: [0, any]
  trap_catch:
    {type: number, label: {en: Daily catch of a probe trap, zh: 探管日诱捕量}, unit: 头, range: [0, any]}
  after_eradication:
    type: yes/no
    label: {en: Treated as dangerous within three months, zh: 危险虫粮处理后三个月内}
    question:
      en: Was this grain treated for a quarantine pest in the last three months?
      zh: 近三个月内是否按危险虫粮处理过？
    assume: no

  # ---- Heating and condensation
  warming:
    type: yes/no
    label: {en: Heating, zh: 发热}
    question: {en: Is any part of the grain warming abnormally?, zh: 粮堆是否有部位温度异常上升？}
  spot_excess:
    {type: number, label: {en: Rise above its layer, zh: 高出同层温度}, unit: °C, range: [0, 60], ask: no}
  rising_in_cold:
    {type: yes/no, label: {en: Rising while the weather cools, zh: 气温下降而粮温上升}, ask: no}
  heating_cause:
    type: category
    label: {en: Cause of heating, zh: 发热原因}
    question: {en: What is causing the heating?, zh: 发热的原因是什么？}
    values:
      wet_grain: {en: wet grain, zh: 粮食潮湿}
      after_ripening: {en: after-ripening, zh: 后熟}
      infestation: {en: insects or mites, zh: 虫螨活动}
      impurity_pocket: {en: a pocket of impurities, zh: 杂质聚集}
  fumigated:
    type: yes/no
    label: {en: Fumigation completed, zh: 熏蒸已完成}
    question:
      en: Have qualified staff finished fumigating for this heating?
      zh: 针对本次发热的熏蒸是否已由有资质人员完成？
  condensation:
    type: category
    label: {en: Condensation, zh: 结露}
    question: {en: Is there condensation?, zh: 是否有结露？}
    values:
      none: {en: none, zh: 无}
      slight: {en: slight at the surface, zh: 表层轻微结露, aliases: [轻微结露]}
      drops: {en: visible drops at the surface, zh: 表层有明显水珠, aliases: [明显水珠]}
      within: {en: inside the pile or at a wall or floor, zh: 内部或墙边底部结露, aliases: [内部结露]}

  # ---- Ventilation
  purpose:
    type: category
    label: {en: Purpose of ventilating, zh: 通风目的}
    question: {en: "Do you mean to ventilate, and what for?", zh: 是否打算通风？目的是什么？}
    values:
      none: {en: none, zh: 无, aliases: [不通风]}
      cooling: {en: cooling, zh: 降温通风, aliases: [通风降温, 降温]}
      drying: {en: drying, zh: 降水通风, aliases: [通风降水]}
      conditioning: {en: conditioning, zh: 调质通风, aliases: [调质]}
      natural: {en: natural ventilation, zh: 自然通风}
  running:
    type: yes/no
    label: {en: Ventilation under way, zh: 正在通风}
    question: {en: Is ventilation already under way?, zh: 目前是否正在通风？}
  air_temperature:
    type: number
    label: {en: Air temperature, zh: 气温}
    question: {en: What is the temperature outside?, zh: 仓外气温是多少？}
    aliases: [outside temperature, 外温, 大气温度, 仓外温度]
    unit: °C
    range: [-55, 55]
  air_humidity:
    type: number
    label: {en: Air humidity, zh: 大气湿度}
    question: {en: What is the relative humidity outside?, zh: 仓外相对湿度是多少？}
    aliases: [outside humidity, 外湿, 气湿, 空气湿度, 仓外湿度]
    unit: "%"
    range: [2, 100]
  subtropical:
    type: yes/no
    label: {en: Subtropical, zh: 亚热带}
    question: {en: Is the site in a subtropical region?, zh: 本库是否位于亚热带地区？}
  cold_store:
    type: yes/no
    label: {en: Low-temperature or underground store, zh: 低温仓或地下仓}
    question: {en: Is it a low-temperature or an underground store?, zh: 是低温仓或地下仓吗？}
    aliases: [低温仓, 地下仓]
  muggy:
    type: yes/no
    label: {en: Warm and humid outside, zh: 仓外温湿度较高}
    question: {en: Is the air outside warm and humid?, zh: 仓外温度和湿度是否较高？}
  store_type:
    type: category
    label: {en: Kind of store, zh: 仓型}
    question: {en: What kind of store is it?, zh: 是哪种仓型？}
    values:
      warehouse: {en: warehouse, zh: 房式仓, aliases: [平房仓]}
      squat_silo: {en: squat silo, zh: 浅圆仓}
  paddy_season:
    type: category
    label: {en: Paddy crop, zh: 稻谷季别}
    question: {en: Is it early or late paddy?, zh: 是早稻还是中晚稻？}
    values: {early: {en: early crop, zh: 早季}, late: {en: late crop, zh: 中晚季}}
  pile_depth:
    type: number
    label: {en: Pile depth, zh: 粮堆高度}
    question: {en: How deep is the pile?, zh: 粮堆有多高？}
    aliases: [堆高]
    unit: m
    range: [0, 60]
  temperature_gradient:
    type: number
    label: {en: Temperature gradient, zh: 温度梯度}
    question: {en: By how many °C does the grain change per metre?, zh: 每米粮层的温差是多少摄氏度？}
    range: [0, 50]
  temperature_spread:
    type: number
    label: {en: Temperature from top to bottom, zh: 上下层温差}
    question: {en: How far apart are the top and bottom temperatures?, zh: 粮堆上下层温差是多少？}
    unit: °C
    range: [0, 80]
  moisture_gradient:
    type: number
    label: {en: Moisture gradient, zh: 水分梯度}
    question: {en: By how many points does moisture change per metre?, zh: 每米粮层的水分差是多少个百分点？}
    range: [0, 20]
  moisture_spread:
    type: number
    label: {en: Moisture from top to bottom, zh: 上下层水分差}
    question: {en: How far apart are the top and bottom moistures?, zh: 粮堆上下层水分差是多少？}
    unit: "%"
    range: [0, 30]
  front_out:
    type: yes/no
    label: {en: Drying front has left the pile, zh: 干燥前沿已移出粮堆}
    question: {en: Has the drying front left the pile?, zh: 干燥区前沿是否已移出粮堆？}
  target_moisture:
    type: number
    label: {en: Target moisture, zh: 目标水分}
    question: {en: What moisture is the conditioning to reach?, zh: 调质的目标水分是多少？}
    unit: "%"
    range: [2, 25]
  stays_cool:
    type: yes/no
    label: {en: Stays within its safe temperature, zh: 粮温将保持在安全温度内}
    question:
      en: Will the grain stay within the safe temperature for its new moisture?
      zh: 调质后粮温能否保持在新水分对应的安全温度以内？
  store_temperature:
    type: number
    label: {en: Store temperature, zh: 仓温}
    question: {en: What is the air temperature in the store?, zh: 仓内温度是多少？}
    aliases: [仓内温度]
    unit: °C
    range: [-45, 70]
  wind_force:
    type: number
    label: {en: Wind force, zh: 风力}
    question: {en: What is the wind force on the Beaufort scale?, zh: 风力几级？}
    unit: 级
    range: [0, 17]
  equation:
    type: category
    label: {en: Equilibrium curves, zh: 平衡水分曲线}
    help: {en: The table of LS/T 1202 unless another is given., zh: 不填则使用 LS/T 1202 的附表。}
    cost: 10
    values: &curves
      ls_table: {en: LS/T 1202 table B.1, zh: LS/T 1202 表 B.1}
      henderson: {en: modified Henderson, zh: 修正亨德森方程, aliases: [修正 Henderson 方程]}
      chung_pfost: {en: modified Chung-Pfost, zh: 修正钟－普福斯特方程, aliases: [修正 Chung-Pfost 方程]}

  # ---- Losses
  grain_lost: {type: number, label: {en: Grain lost in an accident, zh: 事故损失粮食}, unit: t, range: [0, any]}
  oil_lost: {type: number, label: {en: Oil lost in an accident, zh: 事故损失油脂}, unit: t, range: [0, any]}
  storage_months: {type: number, label: {en: Months in store, zh: 储存月数}, range: [0, 600]}
  stored_quantity: {type: number, label: {en: Quantity taken in, zh: 入库数量}, unit: t, range: [0, any]}
  natural_loss: {type: number, label: {en: Natural loss, zh: 自然损耗量}, unit: t, range: [0, any]}

  # ---- Worked out by the rules
  accident_grade:
    type: ordinal
    label: {en: Grade of the accident, zh: 储存事故等级}
    ask: no
    weight: 0
    values:
      general: {en: general, zh: 一般}
      considerable: {en: considerable, zh: 较大}
      major: {en: major, zh: 重大}
      especially_major: {en: especially major, zh: 特别重大}
  band:
    type: category
    label: {en: Band of the densities, zh: 密度档次}
    ask: no
    values: &grades
      clean: {en: basically clean, zh: 基本无虫粮}
      ordinary: {en: ordinary, zh: 一般虫粮}
      severe: {en: severe, zh: 严重虫粮}
      dangerous: {en: dangerous, zh: 危险虫粮}
  moisture_class:
    type: category
    label: {en: Moisture class, zh: 水分类别}
    ask: no
    values:
      safe: {en: safe, zh: 安全}
      semi_safe: {en: semi-safe, zh: 半安全}
      dangerous: {en: dangerous, zh: 危险}
  curves:
    type: category
    label: {en: Equilibrium curves in use, zh: 所用平衡曲线}
    ask: no
    weight: 0
    values: *curves
  best_class:
    type: category
    label: {en: Best storage class still possible, zh: 尚可能达到的储藏类别}
    ask: no
    weight: 0
    values:
      low: {en: low temperature, zh: 低温储藏}
      quasi_low: {en: quasi-low temperature, zh: 准低温储藏}
      neither: {en: neither, zh: 达不到低温或准低温}
  oxygen_class:
    type: category
    label: {en: Oxygen class, zh: 氧气类别}
    ask: no
    weight: 0
    values:
      deficit: {en: oxygen deficit, zh: 缺氧}
      low: {en: low oxygen, zh: 低氧}
      ordinary: {en: ordinary, zh: 常规}
  curve:
    type: category
    label: {en: Curve, zh: 曲线类型}
    ask: no
    values: {desorption: {en: desorption, zh: 解吸}, adsorption: {en: adsorption, zh: 吸附}}

tables:
  points:
    label: {en: Sampling points, zh: 取样点}
    attributes:
      insects: {type: number, label: {en: Live pests, zh: 活虫数}, unit: 头/kg, range: [0, any]}
      main_insects: {type: number, label: {en: Main pests, zh: 主要害虫数}, unit: 头/kg, range: [0, any]}

# The standards settle all but `control`. `compare: []` keeps retained cases from outvoting them.
decisions:
  pest_grade:
    label: {en: Pest grade, zh: 虫粮等级}
    compare: []
    values: *grades
  identity:
    label: {en: Pest by its signs, zh: 虫种鉴别}
    compare: []
    values:
      as_named: {en: as you named it, zh: 以所报虫种为准}
      no_signs: {en: no signs to go by, zh: 没有可供鉴别的迹象}
      one_fits: {en: one fits best, zh: 一个虫种最相符}
      several_fit: {en: several fit, zh: 多个虫种相符}
    parameters:
      suspect: {type: taxonomy, values_from: pest, label: {en: Likeliest pest, zh: 最相符的虫种}}
  control:
    label: {en: Control, zh: 防治措施}
    values_from: method
    values:
      monitor: {en: monitor and protect, zh: 加强监测、做好防护}
    no_action: monitor
    parameters:
      deadline: {type: number, label: {en: Within, zh: 处理期限}, unit: d}
    compare: [grain, pests, likely_pest, grain_temperature, moisture]
  ventilation:
    label: {en: Ventilation, zh: 通风}
    compare: []
    values:
      not_planned: {en: not planned, zh: 无通风计划}
      may_start: {en: may start, zh: 可以开始}
      may_continue: {en: may continue, zh: 可以继续}
      do_not_ventilate: {en: do not ventilate; stop if under way, zh: 不得通风，正在通风的应停止}
      finished: {en: finished; stop, zh: 已达到结束条件，应停止}
    no_action: not_planned
    prerequisites: [purpose]
    parameters:
      recheck: {type: number, label: {en: Check again within, zh: 复查间隔}, unit: h}
  heating_response:
    label: {en: Against heating, zh: 发热处理}
    compare: []
    values:
      no_heating: {en: nothing to do, zh: 无需处理}
      find_cause: {en: probe the spot and find the cause, zh: 扦样复测，查明原因}
      cool_then_dry: {en: "cool it first, then dry it", zh: 先降温，再干燥}
      cool_and_dry_now: {en: cool it at once and dry it, zh: 立即降温并干燥}
      fumigate_first: {en: have qualified staff fumigate first, zh: 先请有资质人员熏蒸}
      remove_impurities: {en: remove the impurities, zh: 清除杂质}
      ventilate_heat_away: {en: ventilate, zh: 通风散热}
      await_ventilation: {en: wait until the ventilation check allows cooling, zh: 待通风判定允许后再降温}
    no_action: no_heating
    prerequisites: [warming]
  condensation_response:
    label: {en: Against condensation, zh: 结露处理}
    compare: []
    values:
      no_condensation: {en: nothing to do, zh: 无需处理}
      turn_and_air: {en: turn the surface; open doors and windows, zh: 翻动粮面，开启门窗}
      turn_surface: {en: turn the surface; keep the store shut, zh: 翻动粮面，不开门窗}
      ventilate_pile: {en: ventilate mechanically, zh: 机械通风}
      take_layer_out: {en: take the wet layer out to dry, zh: 将结露层移出干燥}
      turn_out: {en: turn the grain out, zh: 倒仓}
    no_action: no_condensation
    prerequisites: [condensation]
  temperature_check:
    type: number
    label: {en: Check temperature within, zh: 粮温检测周期}
    unit: d
    compare: []
    prerequisites: [moisture, safe_moisture]
  moisture_check:
    type: number
    label: {en: Check moisture within, zh: 水分检测周期}
    unit: d
    compare: []
    prerequisites: [moisture, safe_moisture]
  pest_check: {type: number, label: {en: Check for pests within, zh: 害虫检测周期}, unit: d, compare: []}

record: {key: store, date: checked_on}

retrieval:
  neighbours: 5
  threshold: 0.7

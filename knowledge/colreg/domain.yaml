format: 1
title: {en: Ship collision avoidance, zh: 船舶避碰}
description:
  en: Who keeps out of the way under the international Rules (COLREG 1972), how, and with which signals.
  zh: 依据《1972年国际海上避碰规则》判断谁应让路、如何避让以及鸣放何种声号。
notice:
  en: For training and for reviewing encounters. This is not navigation equipment, and it knows no chart, tide or weather.
  zh: 仅用于培训和会遇复盘。本工具不是航行设备，不掌握海图、潮汐和气象资料。

attributes:
  # Own ship and the waters
  waters:
    type: category
    label: {en: Waters, zh: 水域}
    question: {en: What waters are you in?, zh: 本船位于何种水域？}
    values:
      open_sea: {en: open sea, zh: 开阔水域}
      narrow_channel: {en: narrow channel, zh: 狭水道}
      separation_scheme: {en: traffic separation scheme, zh: 分道通航制水域, aliases: [tss]}
  visibility:
    type: category
    label: {en: Visibility, zh: 能见度}
    question: {en: 'Is visibility restricted, here or close by?', zh: 本船所在水域或其附近是否能见度不良？}
    values:
      clear: {en: clear, zh: 良好, aliases: [good]}
      restricted: {en: restricted, zh: 不良, aliases: [fog, 雾]}
  own_type:
    type: category
    label: {en: Own ship, zh: 本船类别}
    question: {en: What is own ship under Rule 3?, zh: 按第三条，本船属于哪一类？}
    help:
      en: A yacht under engine is power-driven. So are a vessel that is trolling and an ordinary tug.
      zh: 使用机器的帆船是机动船；曳绳钓的船舶和一般的拖船也是机动船。
    values: &types
      power: {en: power-driven, zh: 机动船}
      sailing: {en: under sail, zh: 帆船}
      fishing: {en: engaged in fishing, zh: 从事捕鱼的船舶}
      constrained_by_draught: {en: constrained by her draught, zh: 限于吃水的船舶}
      restricted_manoeuvre: {en: restricted in her ability to manoeuvre, zh: 操纵能力受到限制的船舶}
      not_under_command: {en: not under command, zh: 失去控制的船舶}
      seaplane: {en: seaplane or WIG craft taking off or landing, zh: 水上飞机或起降中的地效船}
      towed: {en: being towed, zh: 被拖船}
  own_state:
    type: category
    label: {en: Own state, zh: 本船状态}
    question: {en: Is own ship underway?, zh: 本船是否在航？}
    help: {en: A drifting ship is underway., zh: 漂航的船舶也属在航。}
    assume: underway
    values: &states
      underway: {en: underway, zh: 在航}
      at_anchor: {en: at anchor, zh: 锚泊}
      aground: {en: aground, zh: 搁浅}
      moored: {en: moored, zh: 系岸}
  own_course:
    type: angle
    label: {en: Own course, zh: 本船航向}
    question: {en: What is own course over the ground?, zh: 本船的对地航向是多少？}
  own_speed:
    type: number
    label: {en: Own speed, zh: 本船航速}
    question: {en: What is own speed over the ground?, zh: 本船的对地航速是多少？}
    unit: kn
    range: [0, 100]
  own_heading:
    type: angle
    label: {en: Own heading, zh: 本船船首向}
    ask: no
  own_length:
    type: number
    label: {en: Own length, zh: 本船长度}
    question: {en: How long is own ship?, zh: 本船长度是多少？}
    unit: m
    range: [1, 500]
  turn_rate:
    type: number
    label: {en: Rate of turn, zh: 转向速率}
    unit: deg/min
    range: [2, 720]
    ask: no
  full_speed:
    type: number
    label: {en: Passage speed, zh: 计划航速}
    unit: kn
    range: [1, 100]
    ask: no
  goal_bearing:
    type: angle
    label: {en: Bearing of the goal, zh: 目的点方位}
    question: {en: How does the next waypoint bear?, zh: 下一航路点的真方位是多少？}
  goal_range:
    type: number
    label: {en: Distance to the goal, zh: 目的点距离}
    question: {en: How far off is the next waypoint?, zh: 距下一航路点多远？}
    unit: NM
    range: [0, 11000]
  own_wind_side:
    type: category
    label: {en: Own windward side, zh: 本船受风舷}
    question: {en: On which side do you have the wind?, zh: 本船哪一舷受风？}
    help: {en: The side opposite the mainsail., zh: 即主帆被吹向的一舷的对面一舷。}
    values:
      port: {en: port, zh: 左舷}
      starboard: {en: starboard, zh: 右舷}
  own_passage:
    type: category
    label: {en: Use of the channel or scheme, zh: 本船航法}
    question: {en: How are you using the channel or the scheme?, zh: 本船如何使用该水道或分道通航制？}
    values:
      following: {en: following it, zh: 沿其行驶}
      crossing: {en: crossing it, zh: 穿越}
      joining: {en: joining or leaving a lane, zh: 驶进或驶出通航分道}
      inshore_zone: {en: in the inshore traffic zone, zh: 在沿岸通航带内}
      separation_zone: {en: in the separation zone, zh: 在分隔带内}
  flow_direction:
    type: angle
    label: {en: Direction of the traffic flow, zh: 船舶总流向}
    question: {en: Which way does the traffic of the lane flow?, zh: 通航分道的船舶总流向是多少？}
  channel_event:
    type: category
    label: {en: Event in the channel, zh: 水道内的情况}
    question: {en: Does any of these apply?, zh: 是否有下列情况？}
    assume: nothing
    values:
      nothing: {en: none of these, zh: 均无}
      blind_bend: {en: nearing a blind bend, zh: 驶近视线被遮蔽的弯头}
      passing_her_starboard: {en: asking to overtake on her starboard side, zh: 企图从他船右舷追越}
      passing_her_port: {en: asking to overtake on her port side, zh: 企图从他船左舷追越}
      agreeing: {en: agreeing to be overtaken, zh: 同意他船追越}
      doubting: {en: doubting that it is safe to be overtaken, zh: 对他船追越是否安全有怀疑}
  own_towing:
    type: yes/no
    label: {en: Towing or pushing, zh: 从事拖带或顶推}
    question: {en: 'Are you towing or pushing, other than as a rigid unit?', zh: 本船是否从事拖带或顶推（牢固组合体除外）？}
    assume: no
  last_manned_tow:
    type: yes/no
    label: {en: 'Last of the tow, and manned', zh: 配有船员的最后一艘被拖船}
    question: {en: 'Are you the last vessel of the tow, and manned?', zh: 本船是否为最后一艘被拖船且配有船员？}
  own_standing:
    type: category
    label: {en: Own standing under Rule 18, zh: 本船在第十八条中的地位}
    ask: no
    values: &standings
      power_vessel: {en: power-driven, zh: 机动船}
      sailing_vessel: {en: under sail, zh: 帆船}
      fishing_vessel: {en: engaged in fishing, zh: 从事捕鱼的船舶}
      hampered: {en: not under command or restricted, zh: 失控船或操限船}
  new_course: {type: angle, label: {en: New course, zh: 新航向}, ask: no}
  manoeuvring:
    type: category
    label: {en: Manoeuvre being made, zh: 正在进行的操纵}
    ask: no
    values:
      steady: {en: steady, zh: 保持}
      to_starboard: {en: altering to starboard, zh: 向右转向}
      to_port: {en: altering to port, zh: 向左转向}
      astern: {en: engines astern, zh: 向后推进}

  # The encounter that presses most, by which cases are filed and compared
  key_type: {type: category, label: {en: Other ship, zh: 他船类别}, ask: no, values: *types}
  key_encounter:
    type: category
    label: {en: Encounter, zh: 会遇局面}
    ask: no
    values: &encounters
      no_encounter: {en: no encounter, zh: 无会遇}
      head_on: {en: head-on, zh: 对遇}
      crossing_from_starboard: {en: crossing from starboard, zh: 右舷交叉}
      crossing_from_port: {en: crossing from port, zh: 左舷交叉}
      overtaking: {en: overtaking, zh: 追越}
      overtaken: {en: being overtaken, zh: 被追越}
      stationary: {en: stationary, zh: 静止目标}
  room_enough: {type: yes/no, label: {en: The distances can be kept, zh: 能够保持安全距离}, ask: no}
  key_role:
    type: category
    label: {en: Own role, zh: 本船责任}
    ask: no
    weight: 2
    values: &roles
      no_role: {en: no role, zh: 无}
      give_way: {en: give way, zh: 让路船}
      stand_on: {en: stand on, zh: 直航船}
      no_stand_on_vessel: {en: nobody stands on, zh: 均非直航船}
  key_bearing:
    {type: angle, label: {en: Relative bearing, zh: 相对方位}, ask: no, weight: 3, measure: {kind: circular, reach: 60}}
  key_aspect:
    {type: angle, label: {en: Aspect, zh: 他船舷角}, ask: no, weight: 2, measure: {kind: circular, reach: 60}}
  key_range:
    {type: number, label: {en: Range, zh: 距离}, unit: NM, ask: no, weight: 3,
     measure: {kind: scale, knots: [[0, 0], [2, 0.8], [5, 1.4], [24, 2.4]]}}
  key_dcpa:
    {type: number, label: {en: DCPA, zh: 最近会遇距离}, unit: NM, ask: no, weight: 2, measure: {kind: linear, reach: 1}}
  key_tcpa:
    {type: number, label: {en: TCPA, zh: 最近会遇时间}, unit: min, ask: no, weight: 1, measure: {kind: linear, reach: 30}}
  key_speed_ratio:
    {type: number, label: {en: Speed ratio, zh: 船速比}, ask: no, weight: 1, measure: {kind: linear, reach: 1}}
  ships_at_risk:
    {type: number, label: {en: Ships with risk of collision, zh: 有碰撞危险的船舶数}, ask: no, weight: 1,
     measure: {kind: linear, reach: 3}}

  # How a case ended
  result_closest: {type: number, label: {en: Distance that was kept, zh: 实际通过距离}, unit: NM, ask: no}
  result_detour: {type: number, label: {en: Distance that was lost, zh: 实际损失航程}, unit: NM, ask: no}

  # From the trial of a manoeuvre
  closest: {type: number, label: {en: Closest approach in the trial, zh: 试操船最近距离}, unit: NM, ask: no}
  clearance: {type: number, label: {en: Share of the passing distance kept, zh: 通过距离保持率}, unit: "%", ask: no}
  bow_clearance: {type: number, label: {en: Share of the distance ahead kept, zh: 船首距离保持率}, unit: "%", ask: no}
  safety: {type: number, label: {en: Safety, zh: 安全度}, unit: "%", ask: no}
  hold: {type: number, label: {en: Time until the goal can be steered for, zh: 距可复航的时间}, unit: min, ask: no}
  detour: {type: number, label: {en: Distance lost, zh: 损失航程}, unit: NM, ask: no}
  leads_back: {type: yes/no, label: {en: It leads back to the route, zh: 此后能够复航}, ask: no}
  route_clear: {type: yes/no, label: {en: The way to the goal is clear, zh: 驶向目的点的航路清爽}, ask: no}
  route_opens: {type: yes/no, label: {en: Holding on will clear the way, zh: 保向保速后能够复航}, ask: no}
  easing: {type: number, label: {en: Safe turn back towards the goal, zh: 可安全转回的角度}, unit: deg, ask: no}
  easing_gain: {type: number, label: {en: Distance saved by that turn, zh: 转回可节省的航程}, unit: NM, ask: no}

  # From the survey of the sea room
  best_safety: {type: number, label: {en: Best permitted safety, zh: 许可行动的最高安全度}, unit: "%", ask: no}
  best_dead_slow: {type: number, label: {en: Best safety at steerage way, zh: 维持舵效航速下的最高安全度}, unit: "%", ask: no}
  utmost_safety: {type: number, label: {en: Best safety of any manoeuvre, zh: 任何行动的最高安全度}, unit: "%", ask: no}
  least_detour: {type: number, label: {en: Distance that must be lost, zh: 必要的损失航程}, unit: NM, ask: no}
  sufficient_alteration: {type: number, label: {en: Least sufficient alteration, zh: 足以让清的最小转向角}, unit: deg, ask: no}
  sufficient_speed: {type: number, label: {en: Speed for that alteration, zh: 该转向所用的航速}, unit: kn, ask: no}
  starboard_will_do: {type: yes/no, label: {en: There is room to starboard, zh: 右侧水域足够}, ask: no}
  turn_will_do: {type: yes/no, label: {en: A turn to starboard alone will do, zh: 单凭向右转向即可让清}, ask: no}

tables:
  ships:
    label: {en: Other ships, zh: 他船}
    aliases: [targets]
    attributes:
      name: {type: text, label: {en: Name, zh: 船名}}
      bearing: {type: angle, label: {en: True bearing, zh: 真方位}}
      range: {type: number, label: {en: Range, zh: 距离}, unit: NM, range: [0, 11000]}
      course: {type: angle, label: {en: Course, zh: 航向}}
      speed: {type: number, label: {en: Speed, zh: 航速}, unit: kn, range: [0, 300]}
      type: {type: category, label: {en: Kind of vessel, zh: 类别}, values: *types}
      state: {type: category, label: {en: State, zh: 状态}, values: *states}
      heading: {type: angle, label: {en: Heading, zh: 船首向}}
      detected_by:
        type: category
        label: {en: Detected by, zh: 发现方式}
        values:
          sight: {en: sight, zh: 互见}
          radar: {en: radar or AIS alone, zh: 仅凭雷达或自动识别系统, aliases: [ais]}
          fog_signal: {en: her fog signal alone, zh: 仅凭雾号}
      risk_ruled_out: {type: yes/no, label: {en: Only heard but known to be no risk, zh: 仅闻雾号但已断定无危险}}
      failing_to_act: {type: yes/no, label: {en: Evidently not keeping clear, zh: 显然未采取适当行动}}
      wind_side:
        type: category
        label: {en: Her windward side, zh: 受风舷}
        values:
          port: {en: port, zh: 左舷}
          starboard: {en: starboard, zh: 右舷}
          uncertain: {en: cannot be made out, zh: 不能断定}
      to_windward: {type: yes/no, label: {en: To windward of own ship, zh: 位于本船上风}}
      confined: {type: yes/no, label: {en: Safe only within the channel, zh: 只能在水道内安全航行}}
      following_lane: {type: yes/no, label: {en: Following a traffic lane, zh: 沿通航分道行驶}}
      held_encounter: {type: category, label: {en: Encounter so far, zh: 此前的会遇局面}, values: *encounters}
      held_role: {type: category, label: {en: Role so far, zh: 此前的责任}, values: *roles}
      encounter: {type: category, label: {en: Encounter, zh: 会遇局面}, values: *encounters, ask: no}
      role: {type: category, label: {en: Own role, zh: 本船责任}, values: *roles, ask: no}
      standing: {type: category, label: {en: Her standing under Rule 18, zh: 他船在第十八条中的地位}, values: *standings, ask: no}
      bars:
        type: category
        label: {en: Side to which own ship must not turn, zh: 不应转向的一舷}
        ask: no
        values:
          neither_side: {en: neither, zh: 无}
          port_side: {en: port, zh: 左舷}
          starboard_side: {en: starboard, zh: 右舷}

decisions:
  manoeuvre:
    label: {en: Manoeuvre, zh: 避让行动}
    values:
      keep_course_and_speed: {en: keep course and speed, zh: 保向保速}
      turn_to_starboard: {en: turn to starboard, zh: 向右转向}
      turn_to_port: {en: turn to port, zh: 向左转向}
      slow_down: {en: slow down, zh: 减速}
      reduce_to_steerage_way: {en: reduce to steerage way, zh: 减至维持舵效的最小速度}
      stop: {en: take all way off, zh: 把船完全停住}
      increase_speed: {en: increase speed, zh: 增速}
      ease_back: {en: turn back part of the way, zh: 部分转回}
      resume_course: {en: steer for the goal again, zh: 复航}
    parameters:
      turn: {type: number, label: {en: Turn, zh: 转向幅度}, unit: deg, range: [0, 180]}
      speed_order: {type: number, label: {en: Share of passage speed, zh: 占计划航速的比例}, unit: "%", range: [0, any]}
    compare: [key_role, key_bearing, key_aspect, key_range, key_dcpa, key_tcpa, key_speed_ratio, ships_at_risk]
    no_action: keep_course_and_speed
    proposers:
      - plugin: manoeuvre-search
  signal:
    label: {en: Manoeuvring signal, zh: 操纵和警告声号}
    compare: []
    values:
      no_signal: {en: no signal, zh: 不鸣放}
      S: {en: one short blast, zh: 一短声}
      SS: {en: two short blasts, zh: 二短声}
      SSS: {en: three short blasts, zh: 三短声}
      SSSSS: {en: at least five short and rapid blasts, zh: 至少五声短而急的声号}
      P: {en: one prolonged blast, zh: 一长声}
      PPS: {en: two prolonged blasts and one short, zh: 二长声继以一短声}
      PPSS: {en: two prolonged blasts and two short, zh: 二长声继以二短声}
      PSPS: {en: 'prolonged, short, prolonged, short', zh: 一长、一短、一长、一短声}
  fog_signal:
    label: {en: Fog signal, zh: 雾号}
    compare: []
    values:
      no_signal: {en: no signal, zh: 不鸣放}
      P: {en: one prolonged blast every 2 minutes, zh: 每2分钟一长声}
      PP: {en: two prolonged blasts every 2 minutes, zh: 每2分钟二长声}
      PSS: {en: one prolonged blast and two short every 2 minutes, zh: 每2分钟一长声继以二短声}
      PSSS: {en: one prolonged blast and three short every 2 minutes, zh: 每2分钟一长声继以三短声}
      bell: {en: the bell for 5 seconds every minute, zh: 每分钟急敲号钟约5秒}
      bell_and_gong: {en: the bell forward and then the gong aft every minute, zh: 每分钟在前部敲钟、随即在后部敲锣}
      strokes_and_bell: {en: the anchor signal with three strokes before and after, zh: 锚泊声号，前后各敲钟三下}

retrieval:
  sub_library: [waters, visibility, own_type, key_type, key_encounter, room_enough]
  neighbours: 5
  threshold: 0.6

checks:
  - plugin: trial-manoeuvre
  - plugin: route-check
  - plugin: sea-room

views: [encounter-plot]

format: 1
title: {en: Farmland grading, zh: 耕地质量评价}
description:
  en: A soil test's classes, limiting factors and pollution class, and a plot's national grades.
  zh: 由土壤化验结果给出养分级别、限制因素和污染类别，并评定耕地等别与质量等级。
notice:
  en: >-
    Not an official grade. The methods follow secondary sources and have not been compared with the
    printed standards. The two systems are unrelated: never convert one into the other.
  zh: 本结果不是官方等别或等级。计算方法依据二手资料，尚未与标准原文核对。两套体系互不相干，不得相互换算。

attributes:
  plot: {type: text, label: {en: Plot, zh: 地块}, aliases: [地块编号, 单元编号, 图斑编号], ask: no}
  area: {type: number, label: {en: Area, zh: 面积}, aliases: [地块面积, 图斑面积], unit: ha, range: [0, any], ask: no}

  # ---- The factors of GB/T 28407. The region's tables in rules/farmland-grading/regions/ score them.
  black_soil:
    type: number
    label: {en: Black soil thickness, zh: 黑土层厚度}
    question: {en: How thick is the black soil layer?, zh: 黑土层有多厚？}
    unit: cm
    range: [0, 500]
  texture:
    type: category
    label: {en: Surface texture, zh: 表层质地}
    question: {en: What is the texture of the topsoil?, zh: 表层土壤是什么质地？}
    aliases: [表层土壤质地]
    values:
      # A finer class counts as the group that its name ends in, which is Casuist's convention.
      loam:
        en: loam
        zh: 壤土
        aliases: [sandy loam, silt loam, clay loam, sandy clay loam, silty clay loam,
                  砂壤, 砂壤土, 轻壤, 轻壤土, 中壤, 中壤土, 重壤, 重壤土, 黏壤土, 砂质壤土]
      clay: {en: clay, zh: 黏土, aliases: [粘土, sandy clay, silty clay, heavy clay, 重黏土]}
      sand: {en: sand, zh: 砂土, aliases: [沙土, loamy sand, 壤质砂土]}
      gravelly: {en: gravelly, zh: 砾质土}
  barrier_depth:
    type: number
    label: {en: Depth to barrier layer, zh: 距障碍层深度}
    question: {en: How far down is the barrier layer?, zh: 障碍层距地表多深？}
    help: {en: "If there is none, give 100.", zh: 没有障碍层时填 100。}
    aliases: [障碍层深度, 障碍层距地表深度]
    unit: cm
    range: [0, 1000]
  no_barrier: {type: yes/no, label: {en: No barrier layer, zh: 无障碍层}, ask: no}
  ph:
    type: number
    label: {en: pH, zh: 酸碱度}
    question: {en: What is the soil's pH in water?, zh: 土壤 pH 值（水浸）是多少？}
    aliases: [pH值, 土壤酸碱度, 土壤pH, ph_water]
    range: [2, 12]
    cost: 2
  organic_matter:
    type: number
    label: {en: Organic matter, zh: 有机质}
    question: {en: How much organic matter is there?, zh: 有机质含量是多少？}
    help: {en: 1 % is 10 g/kg., zh: 1% 等于 10 克/千克。}
    aliases: [om, om_g_kg, 有机质含量]
    unit: g/kg
    range: [0, 1000]
    cost: 3
  total_n:
    type: number
    label: {en: Total nitrogen, zh: 全氮}
    question: {en: How much total nitrogen is there?, zh: 全氮含量是多少？}
    aliases: [total_n_g_kg]
    unit: g/kg
    range: [0, 50]
    cost: 3
  available_p:
    type: number
    label: {en: Available phosphorus, zh: 有效磷}
    question: {en: How much available phosphorus is there?, zh: 有效磷含量是多少？}
    help: {en: Olsen P. Mehlich-3 values do not fit these classes., zh: 指 Olsen 法测定值；Mehlich-3 法的数值不适用。}
    aliases: [olsen_p, olsen_p_mg_kg, 速效磷]
    unit: mg/kg
    range: [0, 2000]
    cost: 3
  available_k:
    type: number
    label: {en: Available potassium, zh: 速效钾}
    question: {en: How much available potassium is there?, zh: 速效钾含量是多少？}
    help: {en: Extracted with ammonium acetate., zh: 指乙酸铵浸提的测定值。}
    aliases: [k_mg_kg]
    unit: mg/kg
    range: [0, 10000]
    cost: 3
  hydrolysable_n:
    type: number
    label: {en: Alkali-hydrolysable nitrogen, zh: 碱解氮}
    aliases: [水解性氮]
    unit: mg/kg
    range: [0, 5000]
    ask: no
  slope: {type: number, label: {en: Slope, zh: 地形坡度}, aliases: [坡度], unit: deg, range: [0, 90], cost: 4}
  soil_conservation: {type: yes/no, label: {en: Soil conservation measures, zh: 有水土保持措施}}
  salinity:
    type: ordinal
    label: {en: Salinity, zh: 盐渍化程度}
    cost: 4
    values:
      none: {en: none, zh: 无盐渍化, aliases: [无]}
      slight: {en: slight, zh: 轻度}
      moderate: {en: moderate, zh: 中度}
      severe: {en: severe, zh: 重度}
  effective_depth_score: {type: number, label: {en: Score for effective depth, zh: 有效土层厚度分值}, range: [0, 100], ask: no}
  slope_score: {type: number, label: {en: Score for slope, zh: 地形坡度分值}, range: [0, 100], ask: no}
  drainage_score: {type: number, label: {en: Score for drainage, zh: 排水能力分值}, range: [0, 100], ask: no}
  water_supply_score: {type: number, label: {en: Score for water supply, zh: 水资源条件分值}, range: [0, 100], ask: no}
  profile_score: {type: number, label: {en: Score for texture profile, zh: 质地构型分值}, range: [0, 100], ask: no}
  salinity_score: {type: number, label: {en: Score for salinity, zh: 盐渍化程度分值}, range: [0, 100], ask: no}
  natural_score:
    type: number
    label: {en: Natural quality score, zh: 自然质量分}
    range: [0, 1]
    ask: no
  total_weight: {type: number, label: {en: Sum of the weights, zh: 权重之和}}    # the region gives it
  score_low: {type: number, label: {en: Lowest likely score, zh: 自然质量分下限}, range: [0, 1], ask: no}
  score_high: {type: number, label: {en: Highest likely score, zh: 自然质量分上限}, range: [0, 1], ask: no}

  # ---- Heavy metals, as total contents. A detection limit may be as high as the lowest screening value.
  metals_measured:
    type: yes/no
    label: {en: Heavy metal test, zh: 重金属检测}
    question: {en: Were heavy metals measured?, zh: 是否检测了重金属？}
  cadmium: {type: number, label: {en: Cadmium, zh: 镉}, aliases: [Cd, 总镉, 全镉], unit: mg/kg,
            range: [0, 1000], cost: 3, max_detection_limit: 0.3}
  mercury: {type: number, label: {en: Mercury, zh: 汞}, aliases: [Hg, 总汞, 全汞], unit: mg/kg,
            range: [0, 1000], cost: 3, max_detection_limit: 0.5}
  arsenic: {type: number, label: {en: Arsenic, zh: 砷}, aliases: [As, 总砷, 全砷], unit: mg/kg,
            range: [0, 50000], cost: 3, max_detection_limit: 20}
  lead: {type: number, label: {en: Lead, zh: 铅}, aliases: [Pb, 总铅, 全铅], unit: mg/kg,
         range: [0, 100000], cost: 3, max_detection_limit: 70}
  chromium: {type: number, label: {en: Chromium, zh: 铬}, aliases: [Cr, 总铬, 全铬], unit: mg/kg,
             range: [0, 100000], cost: 3, max_detection_limit: 150}
  copper: {type: number, label: {en: Copper, zh: 铜}, aliases: [Cu, 总铜, 全铜], unit: mg/kg,
           range: [0, 100000], cost: 3, max_detection_limit: 50}
  nickel: {type: number, label: {en: Nickel, zh: 镍}, aliases: [Ni, 总镍, 全镍], unit: mg/kg,
           range: [0, 100000], cost: 3, max_detection_limit: 60}
  zinc: {type: number, label: {en: Zinc, zh: 锌}, aliases: [Zn, 总锌, 全锌], unit: mg/kg,
         range: [0, 100000], cost: 3, max_detection_limit: 200}
  land_use:
    type: category
    label: {en: Land use, zh: 地类}
    question: {en: What is the land used as?, zh: 地块属于哪种地类？}
    aliases: [地类名称, 土地利用类型, 耕地类型, DLMC]
    values:
      paddy: {en: paddy, zh: 水田}
      irrigated: {en: irrigated land, zh: 水浇地}
      dry: {en: dry land, zh: 旱地}
      orchard: {en: orchard, zh: 果园}
      other: {en: other land, zh: 其他农用地, aliases: [其他, 菜地, 茶园]}

  # ---- Crops, yields and costs
  crops_a_year:
    type: ordinal
    label: {en: Crops a year, zh: 熟制}
    question: {en: How many crops are grown in a year?, zh: 一年几熟？}
    values:
      one: {en: one, zh: 一年一熟, codes: [1]}
      two: {en: two, zh: 一年两熟, codes: [2], aliases: [一年二熟]}
      three: {en: three, zh: 一年三熟, codes: [3]}
  potential:
    type: number
    label: {en: Crop potential, zh: 生产潜力指数}
    question: {en: What is the county's potential for the crop?, zh: 本县该作物的生产潜力指数是多少？}
    help:
      en: Light-temperature potential for paddy, climatic potential for dry land; either if irrigated.
      zh: 水田用光温生产潜力，旱地用气候生产潜力，水浇地可任选其一。
    aliases: [alpha, 光温生产潜力, 气候生产潜力]
    range: [0, 10000]
    cost: 2
  yield_ratio:
    type: number
    label: {en: Yield ratio, zh: 产量比系数}
    question: {en: What is the crop's yield ratio to the base crop?, zh: 该作物对基准作物的产量比系数是多少？}
    help: {en: 1 for the base crop itself., zh: 基准作物本身为 1。}
    aliases: [beta]
    range: [0, 20]
  crop_yield:
    type: number
    label: {en: Yield, zh: 单产}
    question: {en: What does the crop yield?, zh: 该作物的实际单产是多少？}
    unit: kg/mu
    range: [0, 10000]
  second_potential:
    type: number
    label: {en: Potential of the second crop, zh: 第二季作物生产潜力指数}
    range: [0, 10000]
  second_yield_ratio:
    type: number
    label: {en: Yield ratio of the second crop, zh: 第二季作物产量比系数}
    range: [0, 20]
  second_yield:
    type: number
    label: {en: Yield of the second crop, zh: 第二季作物单产}
    unit: kg/mu
    range: [0, 10000]
  second_score:
    type: number
    label: {en: Score for the second crop, zh: 第二季作物自然质量分}
    range: [0, 1]
    ask: no
  third_potential:
    type: number
    label: {en: Potential of the third crop, zh: 第三季作物生产潜力指数}
    range: [0, 10000]
  third_yield_ratio:
    type: number
    label: {en: Yield ratio of the third crop, zh: 第三季作物产量比系数}
    range: [0, 20]
  third_yield:
    type: number
    label: {en: Yield of the third crop, zh: 第三季作物单产}
    unit: kg/mu
    range: [0, 10000]
  third_score:
    type: number
    label: {en: Score for the third crop, zh: 第三季作物自然质量分}
    range: [0, 1]
    ask: no
  best_yield:
    type: number
    label: {en: Highest standard yield, zh: 最大标准粮单产}
    question: {en: What is the zone's highest standard yield?, zh: 本指标区的最大标准粮单产是多少？}
    unit: kg/mu
    range: [1, 20000]
  cost:
    type: number
    label: {en: Cost in yuan a mu, zh: 亩均成本}
    question: {en: "What does a year's cropping cost, in yuan a mu?", zh: 全年每亩投入多少元？}
    range: [1, any]
  best_return:
    type: number
    label: {en: Highest yield for a yuan, zh: 最大产量成本指数}
    question: {en: "What is the zone's highest standard yield for a yuan, in kg?", zh: 本指标区每元投入最多产出多少千克标准粮？}
    range: [0.001, any]
  use_coefficient:
    type: number
    label: {en: Use coefficient, zh: 土地利用系数}
    question: {en: What is the use coefficient of the plot's band?, zh: 地块所在等值区的土地利用系数是多少？}
    help: {en: "If it is not given, it is worked out from the yields.", zh: 不填则按产量计算。}
    range: [0, 1]
  economic_coefficient:
    type: number
    label: {en: Economic coefficient, zh: 土地经济系数}
    question: {en: What is the economic coefficient of the plot's band?, zh: 地块所在等值区的土地经济系数是多少？}
    help: {en: "If it is not given, it is worked out from yields and costs.", zh: 不填则按产量和成本计算。}
    range: [0, 1]

  # ---- The further indicators of GB/T 33469. Add a zone here when you add its tables.
  zone:
    type: category
    label: {en: Agricultural zone, zh: 农业区}
    question: {en: Which agricultural zone is the plot in?, zh: 地块属于哪个农业区？}
    values:
      middle_yangtze_plain: {en: middle Yangtze plain, zh: 长江中游平原农业水产区}
      nanling_hills: {en: Nanling hills, zh: 南岭丘陵山地林农区}
      jiangnan_hills: {en: Jiangnan hills, zh: 江南丘陵山地农林区}
      hubei_henan_anhui: {en: Hubei-Henan-Anhui plains and hills, zh: 鄂豫皖平原山地农林区}
      other: {en: another zone, zh: 其他农业区, aliases: [northeast, 东北区, 其他]}
  local_index: {type: number, label: {en: Quality index of your zone, zh: 本区综合指数}, range: [0, 1], ask: no}
  bulk_density:
    type: number
    label: {en: Bulk density, zh: 土壤容重}
    aliases: [容重]
    unit: g/cm3
    range: [0.05, 3]
    cost: 2
  plough_layer: {type: number, label: {en: Plough layer, zh: 耕层厚度}, unit: cm, range: [0, 100]}
  effective_depth:
    type: number
    label: {en: Effective depth, zh: 有效土层厚度}
    unit: cm
    range: [0, 2000]
    cost: 4
  drainage:
    type: ordinal
    label: {en: Drainage, zh: 排水能力}
    question: {en: How far is the need for drainage met?, zh: 排水能力的满足程度如何？}
    values: &needs_met
      not_met: {en: not met, zh: 不满足}
      mostly_met: {en: mostly met, zh: 基本满足}
      met: {en: met, zh: 满足}
      fully_met: {en: fully met, zh: 充分满足}
  water_supply:
    type: ordinal
    label: {en: Water supply, zh: 水资源条件}
    question: {en: How far is the need for water met?, zh: 水资源条件的满足程度如何？}
    values: *needs_met
  landform:
    type: category
    label: {en: Landform, zh: 地形部位}
    values:
      low_plain: {en: low plain, zh: 平原低阶}
      middle_plain: {en: middle plain, zh: 平原中阶}
      high_plain: {en: high plain, zh: 平原高阶}
      broad_valley: {en: broad valley, zh: 宽谷盆地}
      mountain_basin: {en: mountain basin, zh: 山间盆地}
      lower_hill: {en: lower hill, zh: 丘陵下部}
      middle_hill: {en: middle hill, zh: 丘陵中部}
      upper_hill: {en: upper hill, zh: 丘陵上部}
      lower_mountain: {en: lower mountain slope, zh: 山地坡下}
      middle_mountain: {en: middle mountain slope, zh: 山地坡中}
      upper_mountain: {en: upper mountain slope, zh: 山地坡上}
  plough_texture:
    type: category
    label: {en: Texture of the plough layer, zh: 耕层质地}
    values:
      loam: {en: loam, zh: 壤土}
      silt_loam: {en: silt loam, zh: 粉（砂）质壤土, aliases: [粉质壤土, 粉砂质壤土]}
      clay_loam: {en: clay loam, zh: 黏壤土}
      silty_clay_loam: {en: silty clay loam, zh: 粉（砂）质黏壤土, aliases: [粉质黏壤土, 粉砂质黏壤土]}
      silty_clay: {en: silty clay, zh: 粉（砂）质黏土, aliases: [粉质黏土, 粉砂质黏土]}
      sandy_clay_loam: {en: sandy clay loam, zh: 砂质黏壤土}
      sandy_loam: {en: sandy loam, zh: 砂质壤土}
      loamy_clay: {en: loamy clay, zh: 壤质黏土}
      clay: {en: clay, zh: 黏土}
      sandy_clay: {en: sandy clay, zh: 砂质黏土}
      heavy_clay: {en: heavy clay, zh: 重黏土}
      sand: {en: sand or loamy sand, zh: 砂土及壤质砂土, aliases: [loamy sand, 砂土, 壤质砂土]}
  profile:
    type: category
    label: {en: Texture profile, zh: 质地构型}
    values:
      loose_over_firm: {en: loose over firm, zh: 上松下紧型}
      spongy: {en: spongy, zh: 海绵型}
      interlayered: {en: interlayered, zh: 夹层型}
      compact: {en: compact, zh: 紧实型}
      thin: {en: thin, zh: 薄层型}
      firm_over_loose: {en: firm over loose, zh: 上紧下松型}
      loose: {en: loose, zh: 松散型}

# On the four scales of grades 1 is best. Provincial scales may run the other way: do not enter
# those here. A decision whose prerequisites a plot lacks is not assessed.
decisions:
  natural_grade:
    type: number
    label: {en: Natural grade, zh: 国家自然等}
    help: {en: From 1 (best) to 15., zh: 1 等最好，15 等最差。}
    range: [1, 15]
    prerequisites: [potential]
    parameters:
      score: {type: number, label: {en: Score, zh: 质量分}}
      national_natural: {type: number, label: {en: National natural index, zh: 国家自然等指数}}
    compare: &factors [black_soil, texture, barrier_depth, ph, organic_matter, total_n,
                       available_p, available_k]
  use_grade:
    type: number
    label: {en: Use grade, zh: 国家利用等}
    help: {en: From 1 (best) to 15., zh: 1 等最好，15 等最差。}
    range: [1, 15]
    prerequisites: [potential, use_coefficient]
    parameters:
      national_use: {type: number, label: {en: National use index, zh: 国家利用等指数}}
    compare: []
  economic_grade:
    type: number
    label: {en: Economic grade, zh: 国家经济等}
    help: {en: From 1 (best) to 15., zh: 1 等最好，15 等最差。}
    range: [1, 15]
    prerequisites: [potential, use_coefficient, economic_coefficient]
    parameters:
      national_economic: {type: number, label: {en: National economic index, zh: 国家经济等指数}}
    compare: []
  quality_grade:
    label: {en: Quality grade, zh: 耕地质量等级}
    help: {en: From 1 (best) to 10., zh: 一等最好，十等最差。}
    values:
      1: {en: 1, zh: 一等}
      2: {en: 2, zh: 二等}
      3: {en: 3, zh: 三等}
      4: {en: 4, zh: 四等}
      5: {en: 5, zh: 五等}
      6: {en: 6, zh: 六等}
      7: {en: 7, zh: 七等}
      8: {en: 8, zh: 八等}
      9: {en: 9, zh: 九等}
      10: {en: 10, zh: 十等}
      no_table: {en: no table for this zone, zh: 本区无评价表}
    prerequisites: [zone]
    compare: []
  limiting_factor:
    label: {en: Main limiting factor, zh: 主要限制因素}
    values:
      pollution: {en: heavy metals, zh: 重金属超标}
      steep_slope: {en: steep slope, zh: 坡度陡}
      shallow_soil: {en: shallow soil, zh: 土层薄}
      saline_soil: {en: saline soil, zh: 盐渍化}
      acid_soil: {en: acid soil, zh: 土壤过酸}
      alkaline_soil: {en: alkaline soil, zh: 土壤过碱}
      low_organic_matter: {en: low organic matter, zh: 有机质偏低}
      low_phosphorus: {en: low phosphorus, zh: 缺磷}
      low_potassium: {en: low potassium, zh: 缺钾}
      low_nitrogen: {en: low nitrogen, zh: 缺氮}
      none_found: {en: none among those measured, zh: 已测项目中未发现}
    no_action: [none_found]
    parameters:
      om_class: {type: number, label: {en: OM class, zh: 有机质等级}}
      n_class: {type: number, label: {en: N class, zh: 全氮等级}}
      alkali_n_class: {type: number, label: {en: Alkali N class, zh: 碱解氮等级}}
      p_class: {type: number, label: {en: P class, zh: 有效磷等级}}
      k_class: {type: number, label: {en: K class, zh: 速效钾等级}}
      survey_ph:
        type: ordinal
        label: {en: Survey pH class, zh: 三调酸碱度级别}
        values:
          3a: {en: 3a, zh: 三级偏酸}
          2a: {en: 2a, zh: 二级偏酸}
          10: {en: 10, zh: 一级}
          2b: {en: 2b, zh: 二级偏碱}
          3b: {en: 3b, zh: 三级偏碱}
      survey_om: {type: number, label: {en: Survey OM class, zh: 三调有机质级别}}
      survey_depth: {type: number, label: {en: Survey depth class, zh: 三调土层厚度级别}}
      survey_slope: {type: number, label: {en: Survey slope class, zh: 三调坡度级别}}
    compare: []
  pollution_class:
    label: {en: Pollution class, zh: 土壤环境质量类别}
    values:
      priority_protection: {en: priority protection, zh: 优先保护类}
      safe_use: {en: safe use, zh: 安全利用类}
      strict_control: {en: strict control, zh: 严格管控类}
    prerequisites: [metals_measured]
    compare: []

plan:
  size: area

# What `casuist rules workbook` offers to a county.
workbook:
  help:
    en: |
      For GB/T 28407, enter the weights of your index zone and a score table for each factor that it uses. Give every other factor the weight 0. The weights must add up to 1.
      Enter your province's three conversion lines and its convention for grade edges. Then set "The county's tables are entered" to yes.
      Crop potentials and yield ratios are columns of the plot table, or constants of a run.
      For GB/T 33469 in a zone that is not bundled, fill in the zone weights, the membership sheets and the grade sheet. Then set "The tables of another zone are entered" to yes, and give your plots the zone "another zone".
      A membership is a number from 0 to 1, or fuzzy(Indicator, a, c) for 1 / (1 + a × (u - c)²), as in fuzzy(pH, 0.221129, 6.811204).
    zh: |
      按 GB/T 28407 分等：填写本指标区的权重，以及所用各因素的分值表；不用的因素，权重填 0。权重之和须为 1。
      填写本省三个等指数的转换系数和等别界限的归属，最后把“已录入本县评价表”填为“是”。
      生产潜力指数和产量比系数写在地块表中，或在运行时作为常数给出。
      按 GB/T 33469 评价未内置的农业区：填写本区权重、各隶属度表和等级表，把“已录入其他农业区评价表”填为“是”，地块的农业区填“其他农业区”。
      隶属度可填 0 至 1 的数，也可填“隶属函数(指标, a, c)”，表示 1 / (1 + a × (u - c)²)，例如：隶属函数(酸碱度, 0.221129, 6.811204)。
  settings:
    [has_county_tables, black_soil_weight, texture_weight, barrier_depth_weight, ph_weight,
     organic_matter_weight, total_n_weight, available_p_weight, available_k_weight,
     effective_depth_weight, slope_weight, drainage_weight, water_supply_weight, profile_weight,
     salinity_weight, natural_multiplier, natural_intercept, use_multiplier, use_intercept,
     economic_multiplier, economic_intercept, bands_include_upper_end, rounds_index, has_local_zone,
     local_landform_weight, local_water_supply_weight, local_organic_matter_weight,
     local_drainage_weight, local_plough_texture_weight, local_profile_weight, local_ph_weight,
     local_available_k_weight, local_plough_layer_weight, local_effective_depth_weight,
     local_available_p_weight, local_bulk_density_weight]
  tables:
    [black_soil_scores, texture_scores, barrier_depth_scores, ph_scores, organic_matter_scores,
     total_n_scores, available_p_scores, available_k_scores, effective_depth_scores, slope_scores,
     drainage_scores, water_supply_scores, profile_scores, salinity_scores, local_landform,
     local_water_supply, local_organic_matter, local_drainage, local_plough_texture, local_profile,
     local_ph, local_available_k, local_plough_layer, local_effective_depth, local_available_p,
     local_bulk_density, local_grades]

# Where a factor is unknown the formula gives no score, and this estimates one.
models:
  score_network:
    component: ga-bp
    inputs: *factors
    target: natural_score
    outputs: {low: score_low, high: score_high}

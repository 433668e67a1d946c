format: 1
title: {en: Forest tending, zh: 森林抚育}
description:
  en: Whether a sub-compartment should be tended, by which method, and how heavily.
  zh: 判断小班是否需要抚育、采用何种抚育方式、强度多大。
notice:
  en: >-
    Advice for the designer of a tending operation, never a permit: a design needs approval before
    work starts. Rules marked unverified have not been compared with the printed GB/T 15781-2015.
  zh: 本建议仅供抚育作业设计人员参考，不是采伐许可；作业设计经批准后方可施工。标为“未核实”的规则尚未与 GB/T 15781-2015 原文核对。

# Aliases hold the usual Chinese headers, then the long pinyin names of the national forest-land map,
# then the short ones of provincial inventories. A code is listed only where the lists in use agree
# on it. Translate any other with `casuist map`.
attributes:
  # ---- Which stand it is, and what was last done there
  county: {type: text, label: {en: County, zh: 县}, aliases: [XIAN], ask: no}
  township: {type: text, label: {en: Township, zh: 乡}, aliases: [乡镇, XIANG], ask: no}
  village: {type: text, label: {en: Village, zh: 村}, aliases: [CUN], ask: no}
  bureau: {type: text, label: {en: Forestry bureau, zh: 林业局}, aliases: [LIN_YE_JU], ask: no}
  farm: {type: text, label: {en: Forest farm, zh: 林场}, aliases: [LIN_CHANG], ask: no}
  compartment:
    type: text
    label: {en: Compartment, zh: 林班}
    aliases: [林班号, LIN_BAN, LBH]
    ask: no
  sub_compartment:
    type: text
    label: {en: Sub-compartment, zh: 小班}
    aliases: [stand, stand_id, 小班号, 小班编号, XIAO_BAN, XBH]
    ask: no
  area:
    type: number
    label: {en: Area, zh: 面积}
    question: {en: How large is the stand?, zh: 小班面积是多少？}
    aliases: [小班面积, MIAN_JI]
    unit: ha
    range: [0, any]
  plan_year:
    type: number
    label: {en: Year of the design, zh: 设计年度}
    help: {en: This year unless it is given., zh: 不填则为今年。}
    aliases: [作业年度, 抚育年度]
    range: [1950, 2200]
    ask: no
  last_treatment:
    type: category
    label: {en: Last tending, zh: 上次抚育方式}
    help:
      en: Filled in from earlier cases of the same sub-compartment.
      zh: 根据同一小班的既往案例自动填写。
    ask: no
    values: &treatments
      no_tending: {en: no tending, zh: 不抚育, aliases: [无需抚育, 不需抚育, 不需要抚育, 未抚育, 无, none]}
      no_tending_indicated: {en: no tending indicated so far, zh: 暂无抚育依据}
      release_cutting: {en: release cutting, zh: 透光伐}
      spacing: {en: spacing, zh: 定株}
      thinning: {en: thinning, zh: 疏伐, aliases: [生态疏伐]}
      increment_felling: {en: increment felling, zh: 生长伐}
      sanitation_felling: {en: sanitation felling, zh: 卫生伐}
      enrichment_planting: {en: enrichment planting, zh: 补植, aliases: [全面补植]}
      assisted_regeneration: {en: assisted regeneration, zh: 人工促进天然更新}
      pruning: {en: pruning, zh: 修枝}
      brush_cutting: {en: brush and weed cutting, zh: 割灌除草}
      watering: {en: watering, zh: 浇水}
      fertilising: {en: fertilising, zh: 施肥}
      combined_tending:
        en: combined tending
        zh: 综合抚育
        combines: [release_cutting, spacing, thinning, increment_felling, sanitation_felling,
                   enrichment_planting, assisted_regeneration, pruning, brush_cutting, watering,
                   fertilising]
  last_tended:
    type: number
    label: {en: Year of the last tending, zh: 上次抚育年度}
    question: {en: In which year was the stand last tended?, zh: 该小班上次抚育是哪一年？}
    range: [1950, 2200]

  # ---- The inventory: the 18 attributes by which stands are compared
  land_class:
    type: taxonomy
    label: {en: Land class, zh: 地类}
    question: {en: What class of land is it?, zh: 小班属于什么地类？}
    aliases: [DI_LEI, LDDL, EDDL]
    cost: 0.5
    values:
      tree_forest:
        {en: tree forest, zh: 乔木林, codes: [111, 1110, "030100"], aliases: [乔木林地, 纯林, 混交林]}
      open_forest: {en: open forest, zh: 疏林地, codes: [120], aliases: [疏林]}
      unestablished: {en: not yet established, zh: 未成林地}
      new_plantation: {en: new plantation, zh: 未成林造林地, codes: [141], parent: unestablished}
      new_closure: {en: newly closed off, zh: 未成林封育地, codes: [142], parent: unestablished}
      bamboo: {en: bamboo, zh: 竹林, codes: [113], aliases: [竹林地]}
      shrubland: {en: shrubland, zh: 灌木林地, codes: [131, 132], aliases: [灌木林]}
      nursery: {en: nursery, zh: 苗圃地, codes: [150]}
      unstocked: {en: unstocked, zh: 无立木林地, codes: [163], aliases: [其他无立木林地]}
      felled: {en: felled, zh: 采伐迹地, codes: [161], parent: unstocked}
      burnt: {en: burnt, zh: 火烧迹地, codes: [162], parent: unstocked}
      plantable: {en: plantable land, zh: 宜林地, codes: [171, 172, 173], aliases: [宜林荒山荒地]}
      service_land: {en: service land, zh: 林业辅助生产用地, codes: [180], aliases: [辅助生产林地]}
      non_forest:
        en: not forest land
        zh: 非林地
        codes: [210, 220, 230, 240, 250]
        aliases: [耕地, 牧草地, 水域, 未利用地, 建设用地]
  age_group:
    type: ordinal
    label: {en: Age group, zh: 龄组}
    question: {en: Which age group is the stand in?, zh: 林分属于哪个龄组？}
    help:
      en: That of the main storey's dominant species. A blank is filled from species, origin and mean age.
      zh: 按主林层优势树种确定。不填时根据树种、起源和平均年龄推算。
    aliases: [LING_ZU, LINGZU]
    cost: 0.5
    values: &age_groups
      not_applicable: &not_applicable {en: does not apply, zh: 不适用, codes: [0]}
      young: {en: young, zh: 幼龄林, codes: [1], aliases: [幼, 幼林]}
      middle_aged: {en: middle-aged, zh: 中龄林, codes: [2], aliases: [中, middle]}
      near_mature: {en: near-mature, zh: 近熟林, codes: [3], aliases: [近]}
      mature: {en: mature, zh: 成熟林, codes: [4], aliases: [成]}
      over_mature: {en: over-mature, zh: 过熟林, codes: [5], aliases: [过]}
  usual_age_group:
    type: ordinal
    label: {en: Age group by the table, zh: 按表推算的龄组}
    ask: no
    weight: 0
    values: *age_groups
  canopy_closure:
    type: number
    label: {en: Canopy closure, zh: 郁闭度}
    question: {en: "What is the canopy closure, from 0 to 1?", zh: 郁闭度是多少（0～1）？}
    help:
      en: The share of the ground under crowns. Walk a line, look straight up at each step, and count.
      zh: 树冠垂直投影占林地面积的比例。可沿样线逐步抬头观测，统计被树冠遮盖的点数。
    aliases: [closure, 伐前郁闭度, 郁闭度/覆盖度, 郁闭度/覆盖度等级, YU_BI_DU, YBD]
    range: [0, 1]
    cost: 0.5
  closure_class:
    type: ordinal
    label: {en: Closure class, zh: 郁闭度等级}
    ask: no
    values:
      unclosed: {en: not closed, zh: 未郁闭}
      low: {en: low, zh: 低, aliases: [疏, 弱, 低郁闭度]}
      medium: {en: medium, zh: 中, aliases: [中郁闭度]}
      high: {en: high, zh: 高, aliases: [密, 高郁闭度]}
  cover_class:
    type: ordinal
    label: {en: Cover class, zh: 覆盖度等级}
    question: {en: How dense is the shrub cover?, zh: 灌木覆盖度属于哪一级？}
    help:
      en: Sparse is 30-49 %, medium 50-69 %, dense 70 % or more.
      zh: 疏为 30%～49%，中为 50%～69%，密为 70% 以上。
    values:
      scant: {en: scant, zh: 极疏}
      sparse: {en: sparse, zh: 疏, aliases: [低]}
      medium: {en: medium, zh: 中}
      dense: {en: dense, zh: 密, aliases: [高]}
  land_quality:
    type: ordinal
    label: {en: Land quality grade, zh: 林地质量等级}
    question: {en: What is the land quality grade?, zh: 林地质量等级是几级？}
    help: {en: I is the best and V the worst., zh: Ⅰ级最好，Ⅴ级最差。}
    aliases: [林地质量, 质量等级, ZL_DJ, LDZLDJ]
    cost: 0.5
    values:
      grade_1: {en: I, zh: Ⅰ级, codes: [1], aliases: [一级, 1级]}
      grade_2: {en: II, zh: Ⅱ级, codes: [2], aliases: [二级, 2级]}
      grade_3: {en: III, zh: Ⅲ级, codes: [3], aliases: [三级, 3级]}
      grade_4: {en: IV, zh: Ⅳ级, codes: [4], aliases: [四级, 4级]}
      grade_5: {en: V, zh: Ⅴ级, codes: [5], aliases: [五级, 5级]}
      not_applicable: *not_applicable
  site:
    type: ordinal
    label: {en: Site conditions, zh: 立地条件}
    question: {en: How good is the site?, zh: 立地条件如何？}
    help:
      en: Judge by soil depth, slope and moisture. A blank is filled from the land quality grade.
      zh: 根据土层厚度、坡度和水分判断。不填时根据林地质量等级推算。
    values:
      poor: {en: poor, zh: 差, aliases: [较差]}
      medium: {en: medium, zh: 中, aliases: [中等, 一般]}
      good: {en: good, zh: 好, aliases: [良好, 较好, 良, 优]}
  stand_type:
    type: category
    label: {en: Stand type, zh: 林分类型}
    question: {en: What type of stand is it?, zh: 属于哪种林分类型？}
    open: yes
    cost: 0.5
    values:
      conifer: {en: conifer, zh: 针叶林, aliases: [针叶纯林, 针叶混交林]}
      broadleaf: {en: broadleaf, zh: 阔叶林, aliases: [阔叶纯林, 阔叶混交林]}
      mixed: {en: conifer and broadleaf, zh: 针阔混交林, aliases: [针阔混]}
  forest_category:
    type: taxonomy
    label: {en: Forest category, zh: 森林类别}
    question: {en: Is it public-benefit or commercial forest?, zh: 属于公益林还是商品林？}
    aliases: [森林类, SEN_LIN_LB, SLLB]
    cost: 0.5
    values:
      public_benefit: {en: public-benefit, zh: 公益林, codes: [1], aliases: [生态公益林, 公益林地]}
      key_public:
        en: key public-benefit
        zh: 重点公益林
        codes: [11]
        aliases: [重点公益林地, 国家级公益林]
        parent: public_benefit
      general_public:
        en: general public-benefit
        zh: 一般公益林
        codes: [12]
        aliases: [一般公益林地, 县局级公益林, 地方公益林]
        parent: public_benefit
      commercial: {en: commercial, zh: 商品林, codes: [2], aliases: [商品林地]}
      key_commercial:
        {en: key commercial, zh: 重点商品林, codes: [21], aliases: [重点商品林地], parent: commercial}
      general_commercial:
        {en: general commercial, zh: 一般商品林, codes: [22], aliases: [一般商品林地], parent: commercial}
      not_applicable: *not_applicable
  forest_use:
    type: taxonomy
    label: {en: Forest use, zh: 林种}
    question: {en: What is the forest used for?, zh: 属于什么林种？}
    help:
      en: For timber forest, say which kind. A short rotation calls for fertiliser.
      zh: 用材林请选到亚林种；短轮伐期用材林需要施肥。
    aliases: [亚林种, LIN_ZHONG, LINZHONG, LZ]
    cost: 0.5
    values:
      protection: {en: protection, zh: 防护林, codes: [110, 117], aliases: [其他防护林]}
      water_source: {en: water source, zh: 水源涵养林, codes: [111], parent: protection}
      soil_protection: {en: soil and water, zh: 水土保持林, codes: [112], parent: protection}
      windbreak: {en: wind and sand, zh: 防风固沙林, codes: [113], parent: protection}
      farm_shelter: {en: farm shelter, zh: 农田牧场防护林, codes: [114], parent: protection}
      bank_protection: {en: bank protection, zh: 护岸林, codes: [115], parent: protection}
      road_protection: {en: road protection, zh: 护路林, codes: [116], parent: protection}
      special_use: {en: special use, zh: 特种用途林, codes: [120], aliases: [特用林]}
      defence: {en: defence, zh: 国防林, codes: [121], parent: special_use}
      research: {en: research, zh: 实验林, codes: [122], parent: special_use}
      seed_stand: {en: seed stand, zh: 母树林, codes: [123], parent: special_use}
      environmental: {en: environmental, zh: 环境保护林, codes: [124], parent: special_use}
      scenic: {en: scenic, zh: 风景林, codes: [125], parent: special_use}
      memorial: {en: memorial, zh: 名胜古迹和革命纪念林, codes: [126], parent: special_use}
      nature_reserve: {en: nature reserve, zh: 自然保护林, codes: [127], parent: special_use}
      # Lists disagree on which of 231 and 233 is the short rotation, so both mean only "timber".
      timber: {en: timber, zh: 用材林, codes: [230, 231, 233]}
      short_rotation:
        en: short-rotation timber
        zh: 短轮伐期用材林
        aliases: [短轮伐期, 短周期工业原料林]
        parent: timber
      fast_growing:
        {en: fast-growing timber, zh: 速生丰产用材林, codes: [232], aliases: [速生丰产, 速生丰产林], parent: timber}
      general_timber: {en: general timber, zh: 一般用材林, parent: timber}
      fuelwood: {en: fuelwood, zh: 薪炭林, codes: [240]}
      crops: {en: tree crops, zh: 经济林, codes: [250, 251, 252, 253, 254, 255]}
      not_applicable: *not_applicable
  species:
    type: taxonomy
    label: {en: Dominant species, zh: 优势树种}
    question: {en: Which species dominates the main storey?, zh: 主林层的优势树种是什么？}
    aliases: [优势树, 优势树种组, YOU_SHI_SZ, YSSZ]
    cost: 0.5
    # Short species codes clash between lists, so only six-digit ones are read. Any other value is
    # noted in the advice, and is like no past case's.
    open: yes
    values:
      conifer: {en: conifers, zh: 针叶树}
      pine: {en: pines, zh: 松类, parent: conifer}
      korean_pine: {en: Korean pine, zh: 红松, parent: pine}
      scots_pine: {en: Mongolian Scots pine, zh: 樟子松, parent: pine}
      red_pine: {en: Japanese red pine, zh: 赤松, parent: pine}
      chinese_pine: {en: Chinese pine, zh: 油松, parent: pine}
      armand_pine: {en: Armand pine, zh: 华山松, parent: pine}
      masson_pine: {en: Masson pine, zh: 马尾松, parent: pine}
      chinese_fir: {en: Chinese fir, zh: 杉木, aliases: [杉树], parent: conifer}
      larch: {en: larch, zh: 落叶松, aliases: [兴安落叶松, 长白落叶松], parent: conifer}
      spruce: {en: spruce, zh: 云杉, parent: conifer}
      fir: {en: fir, zh: 冷杉, aliases: [臭松], parent: conifer}
      cypress: {en: cypress, zh: 柏木, parent: conifer}
      mixed_conifers: {en: mixed conifers, zh: 针叶混, codes: [610000], parent: conifer}
      broadleaf: {en: broadleaves, zh: 阔叶树}
      hard_broadleaf:
        {en: hard broadleaves, zh: 硬阔, codes: [490000], aliases: [硬阔类, 其他硬阔], parent: broadleaf}
      oak: {en: oak, zh: 栎类, codes: [410000], aliases: [柞树, 柞, 栎, 蒙古栎], parent: hard_broadleaf}
      ash: {en: Manchurian ash, zh: 水曲柳, parent: hard_broadleaf}
      walnut: {en: Manchurian walnut, zh: 胡桃楸, aliases: [核桃楸], parent: hard_broadleaf}
      cork_tree: {en: Amur cork tree, zh: 黄波罗, aliases: [黄菠萝, 黄檗], parent: hard_broadleaf}
      lime: {en: lime, zh: 椴类, codes: [510000], aliases: [椴树, 椴], parent: broadleaf}
      birch: {en: birch, zh: 桦类, codes: [420000], aliases: [桦木, 桦树, 桦], parent: broadleaf}
      white_birch: {en: white birch, zh: 白桦, parent: birch}
      elm: {en: elm, zh: 榆树, aliases: [榆], parent: broadleaf}
      soft_broadleaf:
        {en: soft broadleaves, zh: 软阔, codes: [590000], aliases: [软阔类, 其他软阔], parent: broadleaf}
      poplar: {en: poplar, zh: 杨树, codes: [530000], aliases: [杨, 山杨], parent: soft_broadleaf}
      willow: {en: willow, zh: 柳树, aliases: [柳], parent: soft_broadleaf}
      eucalyptus:
        {en: eucalyptus, zh: 桉树, aliases: [桉, 桉类, 速生桉, 尾叶桉, 巨尾桉, 尾巨桉], parent: broadleaf}
      mixed_broadleaves: {en: mixed broadleaves, zh: 阔叶混, codes: [620000], parent: broadleaf}
      mixed: {en: conifers and broadleaves, zh: 针阔混, codes: [630000]}
      not_applicable: *not_applicable
  origin:
    type: taxonomy
    label: {en: Origin, zh: 起源}
    question: {en: How did the stand arise?, zh: 林分起源是什么？}
    aliases: [林分起源, QI_YUAN, QIYUAN, QY]
    cost: 0.5
    values:
      natural: {en: natural, zh: 天然, codes: [10, 1], aliases: [天然林]}
      wholly_natural: {en: wholly natural, zh: 纯天然, codes: [11], parent: natural}
      assisted: {en: assisted natural, zh: 人工促进, codes: [12], parent: natural}
      natural_sprout: {en: natural sprouts, zh: 天然萌生, codes: [13], parent: natural}
      plantation: {en: plantation, zh: 人工, codes: [20, 2], aliases: [人工林, artificial]}
      planted: {en: planted, zh: 植苗, codes: [21], parent: plantation}
      direct_sown: {en: direct-sown, zh: 直播, codes: [22], parent: plantation}
      air_sown: {en: air-sown, zh: 飞播, codes: [23, 3], parent: plantation}
      plantation_sprout: {en: plantation sprouts, zh: 人工萌生, codes: [24], parent: plantation}
      not_applicable: *not_applicable
  structure:
    type: ordinal
    label: {en: Community structure, zh: 群落结构}
    question: {en: How many layers of vegetation are there?, zh: 群落结构是否完整？}
    help:
      en: Complete has trees, shrubs and ground cover; fairly complete has two layers; simple has only trees.
      zh: 完整结构有乔木、下木、地被物三层；较完整结构有两层；简单结构只有乔木层。
    aliases: [QUN_LUO_JG, SLQLJG]
    values:
      not_applicable: *not_applicable
      simple: {en: simple, zh: 简单结构, codes: [3], aliases: [简单]}
      fairly_complete: {en: fairly complete, zh: 较完整结构, codes: [2], aliases: [较完整]}
      complete: {en: complete, zh: 完整结构, codes: [1], aliases: [完整]}
  # XBZS, XB_XJ and XBXJ are totals for the sub-compartment, so they are not aliases of these two.
  stems:
    type: number
    label: {en: Stem density, zh: 株数密度}
    question: {en: How many stems are there per hectare?, zh: 每公顷有多少株？}
    aliases: [Stems per hectare, 每公顷株数, 公顷株数, 伐前株数, 伐前株树, MEI_GQ_ZS, GQZS]
    unit: stems/ha
    range: [0, 100000]
    cost: 2
  volume:
    type: number
    label: {en: Volume per unit area, zh: 单位面积蓄积}
    question: {en: What is the standing volume per hectare?, zh: 每公顷蓄积是多少？}
    aliases: [Volume per hectare, 每公顷蓄积, 公顷蓄积, 伐前蓄积, HUO_LMGQXJ, MEI_GQ_XJ, GQXJ]
    unit: m3/ha
    range: [0, 2000]
    cost: 2
  height:
    type: number
    label: {en: Mean height, zh: 平均树高}
    question: {en: What is the mean height?, zh: 平均树高是多少？}
    aliases: [树高, 平均高, 伐前树高, PINGJUN_SG, PINGJUN_GA, PJ_SG, PJSG, YSSZPJG]
    unit: m
    range: [0, 60]
  diameter:
    type: number
    label: {en: Mean diameter, zh: 平均胸径}
    question: {en: What is the mean diameter at breast height?, zh: 平均胸径是多少？}
    aliases: [dbh, 胸径, 伐前胸径, PINGJUN_XJ, PJXJ, YSSZPJXJ]
    unit: cm
    range: [0, 120]
  planted_saplings:
    type: number
    label: {en: Density of planted saplings, zh: 人工幼苗幼树密度}
    question: {en: How many planted saplings are there per hectare?, zh: 每公顷有多少株人工幼苗幼树？}
    aliases: [Planted saplings per hectare, 人工幼苗幼树公顷株数]
    unit: stems/ha
    range: [0, 100000]
    cost: 2

  # ---- Figures per mu. 5-inventory.rules converts them where the figure per hectare is blank.
  stems_per_mu:
    type: number
    label: {en: Stems per mu, zh: 每亩株数}
    aliases: [亩株数, 亩均株数, 伐前每亩株数, 每亩林木株数]
    unit: stems/mu
    range: [0, 6666]
    ask: no
  volume_per_mu:
    type: number
    label: {en: Volume per mu, zh: 每亩蓄积}
    aliases: [亩蓄积, 亩均蓄积, 每亩蓄积量, 伐前每亩蓄积]
    unit: m3/mu
    range: [0, 133]
    ask: no
  saplings_per_mu:
    type: number
    label: {en: Planted saplings per mu, zh: 每亩人工幼苗幼树株数}
    aliases: [人工幼苗幼树每亩株数]
    unit: stems/mu
    range: [0, 6666]
    ask: no
  least_stems_per_mu:
    type: number
    label: {en: Provincial minimum of stems per mu, zh: 每亩最低保留株数}
    aliases: [最低每亩保留株数]
    unit: stems/mu
    range: [0, 6666]
    ask: no

  # ---- What a fuller inventory also has
  mean_age:
    type: number
    label: {en: Mean age, zh: 平均年龄}
    question: {en: What is the mean age of the dominant species?, zh: 优势树种的平均年龄是多少？}
    aliases: [age, 林龄, 年龄, 伐前林龄, PINGJUN_NL, PJ_NL, PJNL]
    unit: year
    range: [0, 1000]
    cost: 0.5
  age_class:
    type: category
    label: {en: Age class, zh: 龄级}
    question: {en: Is the stand in its first age class?, zh: 林分是否处于第Ⅰ龄级？}
    help:
      en: A class is 20 years for slow species, 10 for most plantations and 5 for planted poplar.
      zh: 慢生树种 20 年为一个龄级，多数人工林为 10 年，人工杨树为 5 年。
    aliases: [LINGJI]
    cost: 0.5
    values:
      first: {en: the first, zh: 第Ⅰ龄级, codes: [1, I]}
      later:
        en: a later one
        zh: 第Ⅱ龄级及以上
        codes: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, II, III, IV, V, VI, VII, VIII, IX, X, XI, XII]
      not_applicable: *not_applicable
  storeys:
    type: category
    label: {en: Storeys, zh: 林层}
    assume: single
    question: {en: Has the stand one storey of trees or several?, zh: 是单层林还是复层林？}
    aliases: [LINCENG]
    values:
      single: {en: one storey, zh: 单层林, codes: [1], aliases: [单层]}
      several: {en: several storeys, zh: 复层林, codes: [2], aliases: [复层]}
      not_applicable: *not_applicable
  shrub_cover:
    type: number
    label: {en: Shrub cover, zh: 灌木覆盖度}
    aliases: [覆盖度, 林下灌木盖度, LX_GMGD]
    unit: "%"
    range: [0, 100]
    ask: no
  damage:
    type: category
    label: {en: Kind of damage, zh: 灾害类型}
    assume: undamaged
    help:
      en: Where the inventory records none, the stand is taken to have no damaged stems.
      zh: 调查记录为“无灾害”时，视为没有受害木。
    question: {en: "What damage has the stand suffered, if any?", zh: 林分遭受了哪种灾害？}
    aliases: [DISPE]
    values:
      undamaged: {en: none, zh: 无灾害, codes: ["00"], aliases: [无]}
      disease: {en: disease, zh: 病害, codes: [11]}
      insects: {en: insects, zh: 虫害, codes: [12]}
      fire: {en: fire, zh: 火灾, codes: [20]}
      wind: {en: wind, zh: 风折, codes: [31]}
      snow: {en: snow, zh: 雪压, codes: [32]}
      landslide: {en: landslide, zh: 滑坡, codes: [33], aliases: [泥石流]}
      drought: {en: drought, zh: 干旱, codes: [34]}
      other: {en: other, zh: 其他灾害, codes: [40], aliases: [其他]}
  damage_grade:
    type: ordinal
    label: {en: Grade of damage, zh: 灾害等级}
    question: {en: How severe is the damage?, zh: 受灾程度如何？}
    aliases: [DISASTER_C]
    values:
      undamaged: {en: none, zh: 无, codes: [0]}
      light: {en: light, zh: 轻, codes: [1], aliases: [轻度]}
      moderate: {en: moderate, zh: 中, codes: [2], aliases: [中度]}
      severe: {en: severe, zh: 重, codes: [3], aliases: [重度]}
  regeneration:
    type: ordinal
    label: {en: Natural regeneration, zh: 天然更新等级}
    question: {en: How well do the target species regenerate?, zh: 目的树种的天然更新等级如何？}
    aliases: [TRGXDJ]
    cost: 2
    values:
      not_applicable: *not_applicable
      poor: {en: poor, zh: 不良, codes: [3]}
      medium: {en: medium, zh: 中等, codes: [2]}
      good: {en: good, zh: 良好, codes: [1]}

  # ---- What the office knows
  managed_by_closure:
    type: yes/no
    label: {en: Managed by closing off, zh: 以封育为主}
    assume: no
    question: {en: Is the stand managed mainly by closing it off?, zh: 是否以封育为主要经营措施？}
  precious_species:
    type: yes/no
    label: {en: Precious species, zh: 珍贵树种}
    assume: no
    question: {en: Are the crop trees of a precious species?, zh: 目标树是否为珍贵树种？}
    help: {en: Go by the province's list., zh: 以本省珍贵树种名录为准。}
  large_timber:
    type: yes/no
    label: {en: Grown for large timber, zh: 培育大径材}
    assume: no
    question: {en: Are the crop trees grown for large timber?, zh: 是否以培育大径材为目标？}
  rainfall:
    type: number
    label: {en: Yearly rainfall, zh: 年降水量}
    question: {en: How much rain falls in a year?, zh: 年降水量是多少？}
    unit: mm
    range: [0, 10000]
  in_drought:
    type: yes/no
    label: {en: In a drought, zh: 正遭旱灾}
    assume: no
    question: {en: Is the stand suffering a drought now?, zh: 林分目前是否遭受旱灾？}
  felled_before:
    type: yes/no
    label: {en: Had a tending felling before, zh: 曾经抚育采伐}
    question: {en: Has the stand had a tending felling before?, zh: 该林分以前是否进行过抚育采伐？}
  wind_or_snow_risk:
    type: yes/no
    label: {en: Wind or snow damage likely, zh: 易遭风雪灾害}
    question: {en: Is the stand prone to windthrow or snow break?, zh: 林分是否容易发生风倒、雪压？}
  over_density_table:
    type: yes/no
    label: {en: Denser than the local table, zh: 超过地方密度表}
    help:
      en: Where a local density table exists, its verdict replaces the test by canopy closure.
      zh: 有地方密度控制表时，以其结论代替按郁闭度的判断。
    ask: no
  least_stems:
    type: number
    label: {en: Provincial minimum of stems, zh: 最低保留株数}
    unit: stems/ha
    range: [0, 100000]
    ask: no
  reserve_zone:
    type: category
    label: {en: Protected area, zh: 自然保护地分区}
    assume: outside
    question:
      en: Does the stand lie in a nature reserve or a national park?
      zh: 小班是否位于自然保护区或国家公园内？
    values:
      outside: {en: outside, zh: 保护地以外, aliases: [否]}
      general_control: {en: general control zone of a reserve, zh: 自然保护区一般控制区}
      core: {en: core zone of a reserve, zh: 自然保护区核心保护区, aliases: [核心保护区, 核心区]}
      # 一般控制区 alone may be that of a national park, which has no exception for plantations.
      unspecified:
        en: inside a protected area
        zh: 自然保护地以内
        aliases: [是, 自然保护区, 一般控制区, 缓冲区, 实验区]
      national_park: {en: national park, zh: 国家公园}
  closed_area:
    type: yes/no
    label: {en: In a closure area or period, zh: 处于封山育林期或封山育林区}
    assume: no
    question:
      en: Has the stand been officially closed for regeneration?
      zh: 小班是否处于封山育林期、封山育林区内？
  desertified_land:
    type: yes/no
    label: {en: On desertified land, zh: 位于沙化土地}
    question:
      en: Does the stand lie on desertified land?
      zh: 小班是否位于沙化土地上？
  successor_belt:
    type: yes/no
    label: {en: A successor belt is established, zh: 已形成接替林带}
    question:
      en: Has a successor belt been established nearby?
      zh: 附近是否已预先形成接替林网或林带？
  regeneration_difficult:
    type: yes/no
    label: {en: Regeneration is difficult, zh: 林木更新困难}
    question:
      en: Is this an area where trees are hard to regenerate?
      zh: 当地是否属于林木更新困难地区？
  national_grade:
    type: category
    label: {en: Grade of national public-benefit forest, zh: 国家级公益林保护等级}
    assume: not_applicable
    question:
      en: If it is national public-benefit forest, what is its protection grade?
      zh: 如属国家级公益林，保护等级是几级？
    aliases: [GJGYL_BHDJ]
    values:
      not_applicable: *not_applicable
      grade_1: {en: grade 1, zh: 一级, codes: [1], aliases: [Ⅰ级]}
      grade_2: {en: grade 2, zh: 二级, codes: [2], aliases: [Ⅱ级]}
      grade_3: {en: grade 3, zh: 三级, codes: [3], aliases: [Ⅲ级]}
  only_treated_cases:
    type: yes/no
    label: {en: The cases are all of tended stands, zh: 案例均为已抚育小班}
    help:
      en: Computed from the cases. While it holds, the rules decide whether a stand is tended.
      zh: 根据案例自动判断。此项为“是”时，由规则决定是否抚育。
    ask: no
  is_no_action:
    type: yes/no
    label: {en: The outcome involves no work, zh: 该方式无需作业}
    ask: no
  sample_overlay:
    type: yes/no
    label: {en: Apply the sample local rules, zh: 采用示例地方规则}
    help: {en: "A sample, and not the law anywhere.", zh: 仅为示例，不是任何地方的规定。}
    ask: no

  # ---- What must be seen on site
  quarantine_pest:
    type: yes/no
    label: {en: Quarantine pest, zh: 检疫性有害生物}
    assume: no
    question: {en: Is a quarantine pest or disease present?, zh: 是否发生检疫性林业有害生物？}
    help:
      en: One on the national or provincial quarantine list, such as pine wilt.
      zh: 指列入国家或本省检疫名单的种类，如松材线虫病。
    cost: 2
  damaged_share:
    type: number
    label: {en: Damaged stems, zh: 受害株率}
    question:
      en: What share of the stems has fire, pests, wind or snow damaged?
      zh: 遭受火灾、病虫害、风折或雪压的林木占总株数的百分之几？
    unit: "%"
    range: [0, 100]
    cost: 3
  target_suppressed:
    type: yes/no
    label: {en: Target species suppressed, zh: 目的树种受压}
    question:
      en: Are the target species so overtopped that their height growth has slowed?
      zh: 目的树种是否受上方或侧方遮荫压制，高生长明显受到影响？
    help:
      en: Compare the last leaders of shaded and of free trees.
      zh: 可比较受压木与未受压木近年的新梢长度。
    cost: 2
  upper_storey_hampers:
    type: yes/no
    label: {en: Upper storey hampers, zh: 上层木妨碍下层}
    question:
      en: Does the upper storey hold back target species below it?
      zh: 上层林木是否已影响下层目的树种的生长？
    cost: 2
  strong_competition:
    type: yes/no
    label: {en: Strong competition, zh: 林木竞争激烈}
    question:
      en: Do the trees compete strongly for light and room?
      zh: 林木之间对光照和空间的竞争是否激烈？
    cost: 2
  crop_trees_even:
    type: yes/no
    label: {en: Crop trees evenly spread, zh: 目标树分布均匀}
    assume: yes
    question: {en: Are the crop trees evenly spread?, zh: 目标树是否分布均匀？}
    help:
      en: In an even-aged pure stand, count the trees of grades I and II as crop trees.
      zh: 单层同龄纯林以Ⅰ、Ⅱ级木作为目标树。
    cost: 2
  upper_closure:
    type: number
    label: {en: Closure of the upper storey, zh: 上层郁闭度}
    question: {en: What is the closure of the upper storey alone?, zh: 上林层的郁闭度是多少？}
    range: [0, 1]
    cost: 3
  targets_below:
    type: yes/no
    label: {en: Many target trees below, zh: 下层目的树种多且均匀}
    question:
      en: Has the lower storey plenty of evenly spread target trees?
      zh: 下层目的树种是否株数较多且分布均匀？
    cost: 2
  increment_falling:
    type: yes/no
    label: {en: Diameter increment falling, zh: 胸径生长量下降}
    assume: no
    question: {en: Is the diameter increment clearly falling?, zh: 胸径连年生长量是否显著下降？}
    help:
      en: Core a few mean trees, and compare the last rings with earlier ones.
      zh: 可用生长锥钻取几株平均木，比较近年与以往的年轮宽度。
    cost: 4
  dying_share:
    type: number
    label: {en: Dead or dying stems, zh: 枯死濒死木比例}
    question: {en: What share of the stems is dead or dying?, zh: 枯死木和濒死木占总株数的百分之几？}
    unit: "%"
    range: [0, 100]
    cost: 3
  sapling_survival:
    type: number
    label: {en: Sapling survival, zh: 幼树保存率}
    question:
      en: What share of the target and companion saplings has survived?
      zh: 目的树种和辅助树种的幼苗幼树保存率是多少？
    unit: "%"
    range: [0, 100]
    cost: 3
  largest_gap:
    type: number
    label: {en: Largest gap, zh: 最大林窗面积}
    assume: 0
    question: {en: How large is the largest gap in the stand?, zh: 林中最大的空地有多少平方米？}
    help: {en: Answer 0 if there is none. 25 m² is 5 m by 5 m., zh: 没有则填 0。25 平方米即 5 米见方。}
    unit: m2
    range: [0, any]
    cost: 2
  few_target_trees:
    type: yes/no
    label: {en: Few target trees, zh: 目的树种株数少}
    assume: no
    question: {en: Are there only few trees of the target species?, zh: 目的树种的株数是否偏少？}
    cost: 2
  target_seedling_share:
    type: number
    label: {en: Target species among seedlings, zh: 目的树种幼苗幼树比例}
    question:
      en: What share of all seedlings and saplings is of the target species?
      zh: 目的树种占幼苗幼树总株数的百分之几？
    unit: "%"
    range: [0, 100]
    cost: 4
  regenerates_unaided:
    type: yes/no
    label: {en: Will regenerate unaided, zh: 可自然成林}
    question:
      en: Are the seedlings likely to make a stand without help?
      zh: 幼苗幼树能否依靠自然生长成林？
    cost: 2
  branches_hinder:
    type: yes/no
    label: {en: Branches hinder crop trees, zh: 枝条妨碍目标树}
    assume: no
    question: {en: Do branches of tall trees hinder the crop trees?, zh: 高大林木的枝条是否妨碍目标树生长？}
    cost: 2
  saplings_smothered:
    type: yes/no
    label: {en: Saplings smothered, zh: 幼苗幼树受灌草压制}
    question:
      en: Do shrubs, grass or vines overtop the target saplings and clearly hold them back?
      zh: 目的树种幼苗幼树是否被灌木、杂草或藤本遮盖，生长明显受到影响？
    cost: 2

decisions:
  treatment:
    label: {en: Tending method, zh: 抚育方式}
    aliases: [抚育措施, 抚育类型, 采伐方式]
    values: *treatments
    no_action: [no_tending, no_tending_indicated]
    action_only_flag: only_treated_cases
    no_action_flag: is_no_action
    rules_override_samples: yes
    parameters:
      intensity:
        type: number
        label: {en: Volume removed, zh: 蓄积强度}
        aliases: [采伐强度]
        unit: "%"
        range: [0, 100]
      closure_after:
        type: number
        label: {en: Closure after felling, zh: 伐后郁闭度}
        range: [0, 1]
      stem_intensity:
        type: number
        label: {en: Stems removed, zh: 株数强度}
        aliases: [株数采伐强度, 采伐株数强度]
        unit: "%"
        range: [0, 100]
    # The 18 attributes, then further columns that count only if the cases have them.
    compare: [land_quality, land_class, age_group, closure_class, site, stand_type, cover_class,
              canopy_closure, forest_category, forest_use, species, origin, structure, stems, volume,
              height, diameter, planted_saplings,
              mean_age, storeys, shrub_cover, damage, damage_grade, damaged_share, regeneration,
              target_suppressed, strong_competition, crop_trees_even, saplings_smothered]

record:
  key: sub_compartment
  within: [county, township, village, bureau, farm, compartment]
  date: plan_year
  last_outcome: last_treatment
  last_date: last_tended

plan:
  size: area
  priority: urgency    # see rules/forest-tending/6-priority.rules

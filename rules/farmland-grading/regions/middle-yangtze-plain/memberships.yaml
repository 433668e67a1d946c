# Region: the middle Yangtze plain (长江中游平原农业水产区), in the 12-indicator form of the third soil survey.
# Source: the rule workbooks of Cropland-Quality-Workflow-Toolkit (commit 41cd49a). A program written
# for Shaoguan agrees, but for a few cells. Neither is the official text.
# The zones in ../neighbouring-zones.rules share these tables.
# A rising membership jumps at its lower limit, and must not be smoothed.

- table: yangtze_organic_matter
  title: {en: Membership of organic matter, zh: 有机质隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [organic_matter]
  outputs: [{name: organic_matter_membership, label: {en: Membership of organic matter, zh: 有机质隶属度}}]
  rows: |
    organic_matter | organic_matter_membership
    <= 0           | 0
    (0..33.6)      | fuzzy(organic_matter, 0.001842, 33.656446)
    >= 33.6        | 1

- table: yangtze_bulk_density
  title: {en: Membership of bulk density, zh: 土壤容重隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [bulk_density]
  outputs: [{name: bulk_density_membership, label: {en: Membership of bulk density, zh: 土壤容重隶属度}}]
  rows: |
    bulk_density | bulk_density_membership
    <= 0.5       | 0
    (0.5..2.21)  | fuzzy(bulk_density, 2.236726, 1.211674)
    >= 2.21      | 0

- table: yangtze_ph
  title: {en: Membership of pH, zh: 酸碱度隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [ph]
  outputs: [{name: ph_membership, label: {en: Membership of pH, zh: 酸碱度隶属度}}]
  rows: |
    ph      | ph_membership
    <= 3    | 0
    (3..10) | fuzzy(ph, 0.221129, 6.811204)
    >= 10   | 0

- table: yangtze_available_p
  title: {en: Membership of available phosphorus, zh: 有效磷隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [available_p]
  outputs: [{name: available_p_membership, label: {en: Membership of available phosphorus, zh: 有效磷隶属度}}]
  rows: |
    available_p | available_p_membership
    <= 0        | 0
    (0..33.3)   | fuzzy(available_p, 0.002025, 33.346824)
    >= 33.3     | 1

- table: yangtze_plough_layer
  title: {en: Membership of plough layer, zh: 耕层厚度隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [plough_layer]
  outputs: [{name: plough_layer_membership, label: {en: Membership of plough layer, zh: 耕层厚度隶属度}}]
  rows: |
    plough_layer | plough_layer_membership
    <= 0         | 0
    (0..23)      | fuzzy(plough_layer, 0.008008, 23.333126)
    >= 23        | 1

- table: yangtze_available_k
  title: {en: Membership of available potassium, zh: 速效钾隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [available_k]
  outputs: [{name: available_k_membership, label: {en: Membership of available potassium, zh: 速效钾隶属度}}]
  rows: |
    available_k | available_k_membership
    <= 0        | 0
    (0..181)    | fuzzy(available_k, 0.000081, 181.622535)
    >= 181      | 1

- table: yangtze_effective_depth
  title: {en: Membership of effective depth, zh: 有效土层厚度隶属函数}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [effective_depth]
  outputs: [{name: effective_depth_membership, label: {en: Membership of effective depth, zh: 有效土层厚度隶属度}}]
  rows: |
    effective_depth | effective_depth_membership
    <= 10           | 0
    (10..99)        | fuzzy(effective_depth, 0.000205, 99.092342)
    >= 99           | 1

- table: yangtze_drainage
  title: {en: Membership of drainage, zh: 排水能力隶属度表}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [drainage]
  outputs: [{name: drainage_membership, label: {en: Membership of drainage, zh: 排水能力隶属度}}]
  rows: |
    drainage   | drainage_membership
    fully_met  | 1
    met        | 0.8
    mostly_met | 0.6
    not_met    | 0.3

- table: yangtze_water_supply
  title: {en: Membership of water supply, zh: 水资源条件隶属度表}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [water_supply]
  outputs: [{name: water_supply_membership, label: {en: Membership of water supply, zh: 水资源条件隶属度}}]
  rows: |
    water_supply | water_supply_membership
    fully_met    | 1
    met          | 0.8
    mostly_met   | 0.6
    not_met      | 0.3

- table: yangtze_landform
  title: {en: Membership of landform, zh: 地形部位隶属度表}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [landform]
  outputs: [{name: landform_membership, label: {en: Membership of landform, zh: 地形部位隶属度}}]
  rows: |
    landform        | landform_membership
    low_plain       | 1
    middle_plain    | 0.95
    broad_valley    | 0.95
    high_plain      | 0.9
    mountain_basin  | 0.8
    lower_hill      | 0.8
    middle_hill     | 0.7
    lower_mountain  | 0.68
    upper_hill      | 0.6
    middle_mountain | 0.45
    upper_mountain  | 0.3

- table: yangtze_plough_texture
  title: {en: Membership of plough layer texture, zh: 耕层质地隶属度表}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [plough_texture]
  outputs: [{name: plough_texture_membership, label: {en: Membership of plough layer texture, zh: 耕层质地隶属度}}]
  rows: |
    plough_texture  | plough_texture_membership
    loam            | 1
    silt_loam       | 0.95
    clay_loam       | 0.9
    silty_clay_loam | 0.85
    silty_clay      | 0.8
    sandy_clay_loam | 0.75
    sandy_loam      | 0.7
    loamy_clay      | 0.65
    clay            | 0.62
    sandy_clay      | 0.6
    heavy_clay      | 0.55
    sand            | 0.5

- table: yangtze_profile
  title: {en: Membership of texture profile, zh: 质地构型隶属度表}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [profile]
  outputs: [{name: profile_membership, label: {en: Membership of texture profile, zh: 质地构型隶属度}}]
  rows: |
    profile         | profile_membership
    loose_over_firm | 1
    spongy          | 0.95
    interlayered    | 0.85
    compact         | 0.75
    thin            | 0.55
    firm_over_loose | 0.4
    loose           | 0.3

- table: yangtze_grades
  title: {en: Grades by the quality index, zh: 按综合指数划分等级}
  source: GB/T 33469 tables for the middle Yangtze plain, as two public programs give them // GB/T 33469 长江中游平原各表，转引自两个公开程序
  unverified: yes
  when: zone in (middle_yangtze_plain, nanling_hills, jiangnan_hills, hubei_henan_anhui)
  inputs: [quality_index]
  outputs: [recommend quality_grade]
  rows: |
    quality_index    | quality_grade
    >= 0.9070        | 1
    [0.8806..0.9070) | 2
    [0.8543..0.8806) | 3
    [0.8279..0.8543) | 4
    [0.8015..0.8279) | 5
    [0.7751..0.8015) | 6
    [0.7488..0.7751) | 7
    [0.7224..0.7488) | 8
    [0.6960..0.7224) | 9
    < 0.6960         | 10

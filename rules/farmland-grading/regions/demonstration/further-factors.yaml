# Factors that the demonstration does not use. Their rows come from the county's workbook.

- table: effective_depth_scores
  title: {en: Scores for effective depth, zh: 有效土层厚度分值表}
  template: yes
  unverified: yes
  inputs: [effective_depth]
  outputs: [effective_depth_score]

- table: slope_scores
  title: {en: Scores for slope, zh: 地形坡度分值表}
  template: yes
  unverified: yes
  inputs: [slope]
  outputs: [slope_score]

- table: drainage_scores
  title: {en: Scores for drainage, zh: 排水能力分值表}
  template: yes
  unverified: yes
  inputs: [drainage]
  outputs: [drainage_score]

- table: water_supply_scores
  title: {en: Scores for water supply, zh: 水资源条件分值表}
  template: yes
  unverified: yes
  inputs: [water_supply]
  outputs: [water_supply_score]

- table: profile_scores
  title: {en: Scores for texture profile, zh: 质地构型分值表}
  template: yes
  unverified: yes
  inputs: [profile]
  outputs: [profile_score]

- table: salinity_scores
  title: {en: Scores for salinity, zh: 盐渍化程度分值表}
  template: yes
  unverified: yes
  inputs: [salinity]
  outputs: [salinity_score]

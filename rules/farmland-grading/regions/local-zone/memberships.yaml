# The rows of these tables come from the county's workbook.

- table: local_landform
  title: {en: Membership of landform, zh: 地形部位隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [landform]
  outputs: [{name: landform_membership, label: {en: Membership of landform, zh: 地形部位隶属度}}]

- table: local_water_supply
  title: {en: Membership of water supply, zh: 水资源条件隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [water_supply]
  outputs: [{name: water_supply_membership, label: {en: Membership of water supply, zh: 水资源条件隶属度}}]

- table: local_organic_matter
  title: {en: Membership of organic matter, zh: 有机质隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [organic_matter]
  outputs: [{name: organic_matter_membership, label: {en: Membership of organic matter, zh: 有机质隶属度}}]

- table: local_drainage
  title: {en: Membership of drainage, zh: 排水能力隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [drainage]
  outputs: [{name: drainage_membership, label: {en: Membership of drainage, zh: 排水能力隶属度}}]

- table: local_plough_texture
  title: {en: Membership of plough layer texture, zh: 耕层质地隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [plough_texture]
  outputs: [{name: plough_texture_membership, label: {en: Membership of plough layer texture, zh: 耕层质地隶属度}}]

- table: local_profile
  title: {en: Membership of texture profile, zh: 质地构型隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [profile]
  outputs: [{name: profile_membership, label: {en: Membership of texture profile, zh: 质地构型隶属度}}]

- table: local_ph
  title: {en: Membership of pH, zh: 酸碱度隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [ph]
  outputs: [{name: ph_membership, label: {en: Membership of pH, zh: 酸碱度隶属度}}]

- table: local_available_k
  title: {en: Membership of available potassium, zh: 速效钾隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [available_k]
  outputs: [{name: available_k_membership, label: {en: Membership of available potassium, zh: 速效钾隶属度}}]

- table: local_plough_layer
  title: {en: Membership of plough layer, zh: 耕层厚度隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [plough_layer]
  outputs: [{name: plough_layer_membership, label: {en: Membership of plough layer, zh: 耕层厚度隶属度}}]

- table: local_effective_depth
  title: {en: Membership of effective depth, zh: 有效土层厚度隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [effective_depth]
  outputs: [{name: effective_depth_membership, label: {en: Membership of effective depth, zh: 有效土层厚度隶属度}}]

- table: local_available_p
  title: {en: Membership of available phosphorus, zh: 有效磷隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [available_p]
  outputs: [{name: available_p_membership, label: {en: Membership of available phosphorus, zh: 有效磷隶属度}}]

- table: local_bulk_density
  title: {en: Membership of bulk density, zh: 土壤容重隶属度表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [bulk_density]
  outputs: [{name: bulk_density_membership, label: {en: Membership of bulk density, zh: 土壤容重隶属度}}]

- table: local_grades
  title: {en: Quality grades, zh: 耕地质量等级表}
  template: yes
  unverified: yes
  when: has_local_zone and zone = other
  inputs: [local_index]
  outputs: [recommend quality_grade]

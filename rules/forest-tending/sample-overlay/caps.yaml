# Part of the SAMPLE overlay: see overlay.rules. It is not the law anywhere.
table: local_caps
title: {en: Most volume removed, zh: 蓄积强度上限}
source: sample, not law // 示例，非规定
unverified: yes
when: sample_overlay and tending_felling
inputs: [forest_category, age_group, origin]
outputs: [adjust intensity <=]
rows: |
  forest_category | age_group                | origin     | intensity
  commercial      | young                    | plantation | 30
  commercial      | young                    | natural    | 20
  commercial      | middle_aged, near_mature | plantation | 20
  commercial      | middle_aged, near_mature | natural    | 30
  key_public      | any                      | any        | 15
  general_public  | any                      | any        | 20

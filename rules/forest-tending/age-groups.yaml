# Bounds for northern species, as research papers print them; LY/T 2908-2017 itself was not read.
# Provinces differ, so these only fill a blank or give a warning. Mixed stands have no row.
- table: age_bounds
  title: {en: The last year of each age group, zh: 各龄组的年龄上限}
  source: LY/T 2908-2017
  unverified: yes
  when: >-
    origin in (natural, plantation) and species in (korean_pine, spruce, cypress, larch, fir, scots_pine,
    red_pine, chinese_pine, armand_pine, birch, elm, soft_broadleaf, hard_broadleaf, lime)
  inputs: [species, origin]
  outputs:
    - {name: young_to, unit: year, label: {en: Young up to, zh: 幼龄林上限}}
    - {name: middle_to, unit: year, label: {en: Middle-aged up to, zh: 中龄林上限}}
    - {name: near_to, unit: year, label: {en: Near-mature up to, zh: 近熟林上限}}
    - {name: mature_to, unit: year, label: {en: Mature up to, zh: 成熟林上限}}
    - {name: class_years, unit: year, label: {en: Years in an age class, zh: 龄级期限}}
  rows: |
    species                               | origin     | young_to | middle_to | near_to | mature_to | class_years
    korean_pine, spruce, cypress          | natural    | 60       | 100       | 120     | 160       | 20
    korean_pine, spruce, cypress          | plantation | 40       | 60        | 80      | 120       | 20
    larch, fir, scots_pine, red_pine      | natural    | 40       | 80        | 100     | 140       | 20
    larch, fir, scots_pine, red_pine      | plantation | 20       | 30        | 40      | 60        | 10
    chinese_pine, armand_pine, birch, elm | natural    | 30       | 50        | 60      | 80        | 10
    chinese_pine, armand_pine, birch, elm | plantation | 20       | 30        | 40      | 60        | 10
    soft_broadleaf                        | natural    | 20       | 30        | 40      | 60        | 10
    soft_broadleaf                        | plantation | 10       | 15        | 20      | 30        | 5
    hard_broadleaf, lime                  | natural    | 40       | 60        | 80      | 120       | 20
    hard_broadleaf, lime                  | plantation | 20       | 40        | 50      | 70        | 10

- table: age_groups
  title: {en: The age group for an age, zh: 龄组划分}
  source: LY/T 2908-2017
  unverified: yes
  when: mean_age > 0    # Inventories write 0 where there are no trees.
  inputs: [mean_age]
  outputs: [usual_age_group]
  rows: |
    mean_age                      | usual_age_group
    <= young_to                   | young
    > young_to and <= middle_to   | middle_aged
    > middle_to and <= near_to    | near_mature
    > near_to and <= mature_to    | mature
    > mature_to                   | over_mature

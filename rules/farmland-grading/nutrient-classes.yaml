# Nutrient classes, 1 the richest, as soil-testing services print them for the second national soil
# survey. Those tables leave the inner edges open; putting a value on a cut in the poorer class is
# Casuist's choice.

- table: organic_matter_classes
  title: {en: Classes of organic matter, zh: 有机质分级}
  source: Second national soil survey, from secondary tables // 第二次全国土壤普查，转引自二手资料
  unverified: yes
  inputs: [organic_matter]
  outputs: [{name: organic_matter_class, label: {en: Class of organic matter, zh: 有机质级别}}]
  rows: |
    organic_matter | organic_matter_class
    > 40           | 1
    (30..40]       | 2
    (20..30]       | 3
    (10..20]       | 4
    (6..10]        | 5
    <= 6           | 6

- table: total_n_classes
  title: {en: Classes of total nitrogen, zh: 全氮分级}
  source: Second national soil survey, from secondary tables // 第二次全国土壤普查，转引自二手资料
  unverified: yes
  inputs: [total_n]
  outputs: [{name: total_n_class, label: {en: Class of total nitrogen, zh: 全氮级别}}]
  rows: |
    total_n     | total_n_class
    > 2         | 1
    (1.5..2]    | 2
    (1..1.5]    | 3
    (0.75..1]   | 4
    (0.5..0.75] | 5
    <= 0.5      | 6

- table: available_p_classes
  title: {en: Classes of available phosphorus, zh: 有效磷分级}
  source: Second national soil survey, from secondary tables // 第二次全国土壤普查，转引自二手资料
  unverified: yes
  inputs: [available_p]
  outputs: [{name: available_p_class, label: {en: Class of available phosphorus, zh: 有效磷级别}}]
  rows: |
    available_p | available_p_class
    > 40        | 1
    (20..40]    | 2
    (10..20]    | 3
    (5..10]     | 4
    (3..5]      | 5
    <= 3        | 6

- table: available_k_classes
  title: {en: Classes of available potassium, zh: 速效钾分级}
  source: Second national soil survey, from secondary tables // 第二次全国土壤普查，转引自二手资料
  unverified: yes
  inputs: [available_k]
  outputs: [{name: available_k_class, label: {en: Class of available potassium, zh: 速效钾级别}}]
  rows: |
    available_k | available_k_class
    > 200       | 1
    (150..200]  | 2
    (100..150]  | 3
    (50..100]   | 4
    (30..50]    | 5
    <= 30       | 6

- table: hydrolysable_n_classes
  title: {en: Classes of alkali-hydrolysable nitrogen, zh: 碱解氮分级}
  source: Second national soil survey, from secondary tables; the cuts 120, 90 and 60 are recalled // 第二次全国土壤普查，转引自二手资料；界限值 120、90、60 凭记忆
  unverified: yes
  inputs: [hydrolysable_n]
  outputs: [{name: hydrolysable_n_class, label: {en: Class of alkali-hydrolysable nitrogen, zh: 碱解氮级别}}]
  rows: |
    hydrolysable_n | hydrolysable_n_class
    > 150          | 1
    (120..150]     | 2
    (90..120]      | 3
    (60..90]       | 4
    (30..60]       | 5
    <= 30          | 6

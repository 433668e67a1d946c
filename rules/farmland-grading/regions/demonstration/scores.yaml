# Region: none. These DEMONSTRATION scores are nobody's official table: replace this folder with
# your index zone's. A range includes the end with the square bracket.

- table: black_soil_scores
  title: {en: Scores for black soil thickness, zh: 黑土层厚度分值表}
  source: DEMONSTRATION; invented scores, of no region // 演示；分值为虚构，不属于任何地区
  unverified: yes
  inputs: [black_soil]
  outputs: [{name: black_soil_score, label: {en: Score for black soil thickness, zh: 黑土层厚度分值}}]
  rows: |
    black_soil | black_soil_score
    > 60       | 100
    (30..60]   | 80
    <= 30      | 60

- table: texture_scores
  title: {en: Scores for surface texture, zh: 表层质地分值表}
  source: DEMONSTRATION; scores for Daxing, Beijing (Xin Yunna et al. 2018, table 2) // 演示；北京大兴的分值，见 2018 年文献表 2
  unverified: yes
  inputs: [texture]
  outputs: [{name: texture_score, label: {en: Score for surface texture, zh: 表层质地分值}}]
  rows: |
    texture  | texture_score
    loam     | 100
    clay     | 90
    sand     | 70
    gravelly | 40

- table: barrier_depth_scores
  title: {en: Scores for depth to barrier layer, zh: 距障碍层深度分值表}
  source: DEMONSTRATION; scores for Daxing, Beijing (Xin Yunna et al. 2018, table 2); 100 past 90 cm is Casuist's // 演示；北京大兴的分值，见 2018 年文献表 2；超过 90 厘米记 100 分是本系统的约定
  unverified: yes
  inputs: [barrier_depth]
  outputs: [{name: barrier_depth_score, label: {en: Score for depth to barrier layer, zh: 距障碍层深度分值}}]
  rows: |
    barrier_depth | barrier_depth_score
    > 60          | 100
    (30..60]      | 80
    <= 30         | 60

- table: ph_scores
  title: {en: Scores for pH, zh: 酸碱度分值表}
  source: DEMONSTRATION; scores for Daxing, Beijing (Xin Yunna et al. 2018, table 2) // 演示；北京大兴的分值，见 2018 年文献表 2
  unverified: yes
  inputs: [ph]
  outputs: [{name: ph_score, label: {en: Score for pH, zh: 酸碱度分值}}]
  rows: |
    ph                     | ph_score
    (6.0..7.9]             | 100
    (5.5..6.0], (7.9..8.5] | 90
    (5.0..5.5], (8.5..9.0] | 80
    (4.5..5.0]             | 60
    <= 4.5, (9.0..9.5]     | 40
    > 9.5                  | 10

- table: organic_matter_scores
  title: {en: Scores for organic matter, zh: 有机质分值表}
  source: DEMONSTRATION; scores for Daxing, Beijing (Xin Yunna et al. 2018, table 2) // 演示；北京大兴的分值，见 2018 年文献表 2
  unverified: yes
  inputs: [organic_matter]
  outputs: [{name: organic_matter_score, label: {en: Score for organic matter, zh: 有机质分值}}]
  rows: |
    organic_matter | organic_matter_score
    > 40           | 100
    (30..40]       | 90
    (20..30]       | 80
    (10..20]       | 70
    (6..10]        | 60
    <= 6           | 50

- table: total_n_scores
  title: {en: Scores for total nitrogen, zh: 全氮分值表}
  source: DEMONSTRATION; invented scores, of no region // 演示；分值为虚构，不属于任何地区
  unverified: yes
  inputs: [total_n]
  outputs: [{name: total_n_score, label: {en: Score for total nitrogen, zh: 全氮分值}}]
  rows: |
    total_n     | total_n_score
    > 2         | 100
    (1.5..2]    | 90
    (1..1.5]    | 80
    (0.75..1]   | 70
    (0.5..0.75] | 60
    <= 0.5      | 50

- table: available_p_scores
  title: {en: Scores for available phosphorus, zh: 有效磷分值表}
  source: DEMONSTRATION; invented scores, of no region // 演示；分值为虚构，不属于任何地区
  unverified: yes
  inputs: [available_p]
  outputs: [{name: available_p_score, label: {en: Score for available phosphorus, zh: 有效磷分值}}]
  rows: |
    available_p | available_p_score
    > 40        | 100
    (20..40]    | 90
    (10..20]    | 80
    (5..10]     | 70
    (3..5]      | 60
    <= 3        | 50

- table: available_k_scores
  title: {en: Scores for available potassium, zh: 速效钾分值表}
  source: DEMONSTRATION; invented scores, of no region // 演示；分值为虚构，不属于任何地区
  unverified: yes
  inputs: [available_k]
  outputs: [{name: available_k_score, label: {en: Score for available potassium, zh: 速效钾分值}}]
  rows: |
    available_k | available_k_score
    > 200       | 100
    (150..200]  | 90
    (100..150]  | 80
    (50..100]   | 70
    (30..50]    | 60
    <= 30       | 50

# Stands as an inventory describes them, before anyone has been to look.

- name: A dense young stand is thinned, whatever the sample cases had
  given: {land_class: tree_forest, age_group: young, canopy_closure: 0.85, cover_class: sparse}
  expect: {treatment: thinning, status: provisional}
  needs: [target_suppressed]
  because: [advise_thinning]

- name: A dense middle-aged stand on a good site gets increment felling
  given: {land_class: tree_forest, age_group: middle_aged, canopy_closure: 0.85, land_quality: II}
  expect: {treatment: increment_felling, status: provisional}

- name: On a poor site, with one storey and steady growth, it is only thinned
  given: {age_group: middle_aged, canopy_closure: 0.85, site: poor, storeys: single, increment_falling: no}
  expect: {treatment: thinning, intensity: 15, closure_after: 0.73}
  because: [advise_thinning]

- name: An open middle-aged stand is planted up
  given: {age_group: middle_aged, canopy_closure: 0.4}
  expect: {treatment: enrichment_planting}
  because: [advise_planting]

- name: An ordinary stand is not tended merely because it resembles stands that were
  given: {age_group: young, canopy_closure: 0.75}
  expect: {treatment: no_tending_indicated, status: provisional}
  because: [grounds_not_yet_shown]

- name: A mature stand is out of scope, however dense
  given: {age_group: mature, canopy_closure: 0.9}
  expect: {treatment: no_tending, status: firm}
  because: [out_of_scope]

- name: A near-mature stand is left alone, unless it turns out to need assisted regeneration
  given: {age_group: near_mature, canopy_closure: 0.9, managed_by_closure: yes}
  expect: {treatment: no_tending, status: provisional}

- name: An ordinary inventory row of a middle-aged stand is enough for firm advice
  given: {land_class: tree_forest, age_group: middle_aged, canopy_closure: 0.7, land_quality: III,
          origin: planted, forest_use: general_timber}
  expect: {treatment: no_tending, status: firm}
  because: [no_grounds]

- name: Recorded damage is not assumed away
  given: {land_class: tree_forest, age_group: middle_aged, canopy_closure: 0.7, land_quality: III,
          origin: planted, forest_use: general_timber, damage: fire}
  expect: {status: provisional}
  needs: [damaged_share]

- name: A nature reserve is not felled, however dense
  given: {age_group: middle_aged, canopy_closure: 0.9, forest_use: nature_reserve}
  expect: {treatment: no_tending}
  warns: [felling_barred]

- name: Planted commercial forest in a reserve's general control zone may be tended
  given: {age_group: middle_aged, canopy_closure: 0.9, site: poor, reserve_zone: general_control,
          origin: planted, forest_category: commercial}
  expect: {treatment: thinning}

- name: In a national park it may not
  given: {age_group: middle_aged, canopy_closure: 0.9, site: poor, reserve_zone: national_park,
          forest_use: general_timber,
          origin: planted, forest_category: commercial}
  expect: {treatment: no_tending}

- name: A quarantine pest is removed in a reserve too
  given: {age_group: middle_aged, canopy_closure: 0.9, reserve_zone: core, quarantine_pest: yes}
  expect: {treatment: sanitation_felling}
  because: [require_sanitation]

- name: A closure area is not felled
  given: {age_group: middle_aged, canopy_closure: 0.9, closed_area: yes, forest_use: water_source}
  expect: {treatment: no_tending}

- name: Grade-1 national public-benefit forest is not felled
  given: {age_group: middle_aged, canopy_closure: 0.9, national_grade: 1, forest_use: water_source}
  expect: {treatment: no_tending}

- name: Land without forest is out of scope
  given: {land_class: 耕地}
  expect: {treatment: no_tending, status: firm}

- name: A stand that was tended last year rests
  as_of: 2026-03-01
  given: {age_group: young, canopy_closure: 0.85, last_tended: 2025}
  expect: {treatment: no_tending, status: firm}
  because: [tended_recently]

- name: After five years it may be tended again
  given: {age_group: middle_aged, canopy_closure: 0.4, last_tended: 2020, plan_year: 2025}
  expect: {treatment: enrichment_planting}

- name: A closure of 0 in tree forest was not measured, and is no ground for planting
  given: {land_class: tree_forest, age_group: middle_aged, canopy_closure: 0}
  expect: {treatment: no_tending_indicated}
  because: [closure_differs]

- name: An age group of 0 in tree forest is for a person to correct
  given: {land_class: tree_forest, age_group: 0, canopy_closure: 0.85}
  undecided: [treatment]
  because: [age_group_lacking]

- name: A blank age group comes from the table, by which planted larch is mature at 45
  given: {species: larch, origin: planted, mean_age: 45, canopy_closure: 0.4}
  expect: {treatment: no_tending}

- name: Natural larch of the same age is middle-aged
  given: {species: larch, origin: natural, mean_age: 45, canopy_closure: 0.4}
  expect: {treatment: enrichment_planting}

- name: A recorded age group is followed, with a warning, where the table differs
  given: {species: larch, origin: planted, mean_age: 45, age_group: middle_aged, canopy_closure: 0.4}
  expect: {treatment: enrichment_planting}
  because: [age_group_differs]

- name: Severe damage gives a warning at any age
  given: {age_group: mature, canopy_closure: 0.6, damage: fire, damage_grade: severe}
  expect: {treatment: no_tending}
  warns: [severe_damage]

- name: A severely damaged stand is not thinned before its damaged stems are counted
  given: {age_group: middle_aged, canopy_closure: 0.9, damage: snow, damage_grade: severe}
  expect: {treatment: no_tending_indicated, status: provisional}
  needs: [damaged_share]

- name: In a closure area even sanitation gets no permit
  given: {age_group: middle_aged, canopy_closure: 0.7, closed_area: yes, damaged_share: 30, origin: natural}
  expect: {treatment: no_tending}
  because: [sanitation_barred]

- name: A quarantine pest in a closure area is for the authorities to decide
  given: {age_group: middle_aged, canopy_closure: 0.7, closed_area: yes, quarantine_pest: yes, origin: natural}
  expect: {treatment: no_tending}
  because: [sanitation_barred, quarantine_order]

- name: A dense windbreak is not felled until its legal status is known
  given: {age_group: middle_aged, canopy_closure: 0.9, site: poor, forest_use: windbreak}
  expect: {treatment: no_tending_indicated, status: provisional}
  needs: [desertified_land]

- name: With a successor belt it may be thinned
  given: {age_group: middle_aged, canopy_closure: 0.9, site: poor, forest_use: windbreak,
          desertified_land: yes, successor_belt: yes, regeneration_difficult: no}
  expect: {treatment: thinning, status: firm}

- name: Grade-1 national public-benefit forest is not planted either
  given: {age_group: middle_aged, canopy_closure: 0.3, national_grade: 1}
  expect: {treatment: no_tending, status: firm}

- name: Chinese fir counted per mu is thinned no further than the provincial minimum
  given: {优势树种: 杉木, 龄组: 中龄林, 郁闭度: 0.85, 立地条件: 差, 林种: 一般用材林,
          每亩株数: 150, 每亩蓄积: 8, 每亩最低保留株数: 135}
  expect: {treatment: thinning, status: firm, intensity: 10, stems: 2250, volume: 120, stems_after_per_mu: 135}

- name: Figures per mu and per hectare that disagree are pointed out
  given: {age_group: mature, stems: 150, stems_per_mu: 150}
  expect: {stems: 150}
  warns: [mu_differs]

- name: No age group is guessed for a southern species
  given: {优势树种: 桉树, 地类: 乔木林, 起源: 人工, 平均年龄: 3, 郁闭度: 0.7}
  expect: {status: provisional}
  needs: [age_group]
  warns: [no_age_table]

- name: Without a closure, a crowded stand is thinned provisionally
  given: {land_class: tree_forest, age_group: middle_aged, stems: 1600, height: 15}
  expect: {treatment: thinning, status: provisional}
  needs: [canopy_closure]

- name: A natural stand needs no forest use for firm advice
  given: {age_group: middle_aged, canopy_closure: 0.7, origin: natural}
  expect: {treatment: no_tending, status: firm}

- name: A tall young stand is not checked for brush
  given: {age_group: young, canopy_closure: 0.6, origin: planted, forest_use: general_timber, height: 8}
  expect: {treatment: no_tending, status: firm}

- name: Open forest with a closed canopy is pointed out
  given: {land_class: open_forest, age_group: young, canopy_closure: 0.95}
  because: [open_forest_is_closed]

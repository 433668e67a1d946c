# Stands that have been visited. Each differs from the first only in the facts that its name is about,
# which are written first.

- name: A stand that meets no method's conditions is not tended
  given: {land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, forest_use: water_source, storeys: single,
          damage: undamaged, target_suppressed: no, crop_trees_even: no, increment_falling: no,
          few_target_trees: no, largest_gap: 0, saplings_smothered: no, rainfall: 550,
          in_drought: no}
  expect: {treatment: no_tending, status: firm}
  because: [no_grounds]

- name: Release cutting stops where the closure would fall below 0.6
  given: {age_group: young, target_suppressed: yes, canopy_closure: 0.65,
          land_class: tree_forest, age_class: later, origin: natural, site: medium,
          forest_use: water_source, storeys: single, damage: undamaged, crop_trees_even: no,
          increment_falling: no, few_target_trees: no, largest_gap: 0, saplings_smothered: no,
          rainfall: 550, in_drought: no}
  expect: {treatment: release_cutting, status: firm, intensity: 7, closure_after: 0.61}
  because: [keep_closure]

- name: A stand with no closure to spare is not felled, though its target species are suppressed
  given: {age_group: young, target_suppressed: yes, canopy_closure: 0.6,
          land_class: tree_forest, age_class: later, origin: natural, site: medium,
          forest_use: water_source, storeys: single, damage: undamaged, crop_trees_even: no,
          increment_falling: no, few_target_trees: no, largest_gap: 0, saplings_smothered: no,
          rainfall: 550, in_drought: no}
  expect: {treatment: no_tending, status: firm}
  because: [shaded_but_open]

- name: Thinning starts at a closure of 0.8
  given: {canopy_closure: 0.8,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: thinning, status: firm}
  because: [advise_thinning]

- name: At 0.79 it does not
  given: {canopy_closure: 0.79,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: no_tending}

- name: A local density table comes before the closure
  given: {canopy_closure: 0.85, over_density_table: no,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: no_tending}

- name: A stand at the provincial minimum of stems is not felled
  given: {canopy_closure: 0.85, stems: 900, least_stems: 900,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: no_tending}

- name: A crowded natural stand of the first age class is spaced
  given: {age_group: young, age_class: first, strong_competition: yes,
          land_class: tree_forest, canopy_closure: 0.7, origin: natural, site: medium,
          forest_use: water_source, storeys: single, damage: undamaged, target_suppressed: no,
          crop_trees_even: no, increment_falling: no, few_target_trees: no, largest_gap: 0,
          saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: spacing, status: firm}
  because: [advise_spacing]

- name: Evenly spread crop trees on a good site get increment felling
  given: {canopy_closure: 0.85, site: good, crop_trees_even: yes,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          forest_use: water_source, storeys: single, damage: undamaged, target_suppressed: no,
          increment_falling: no, few_target_trees: no, largest_gap: 0, saplings_smothered: no,
          rainfall: 550, in_drought: no}
  expect: {treatment: increment_felling}

- name: A stagnating stand is felled and planted together
  given: {increment_falling: yes, dying_share: 16,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, forest_use: water_source, storeys: single,
          damage: undamaged, target_suppressed: no, crop_trees_even: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: combined_tending, status: firm}
  because: [fell_and_plant]

- name: A tenth of the stems damaged calls for sanitation, before any thinning
  given: {canopy_closure: 0.9, damaged_share: 10,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: sanitation_felling, status: firm, intensity: 10, closure_after: 0.81}
  because: [advise_sanitation]

- name: Moderate damage is cleared only down to a closure of 0.5
  given: {damaged_share: 40, damage_grade: moderate,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, forest_use: water_source, storeys: single,
          damage: undamaged, target_suppressed: no, crop_trees_even: no, increment_falling: no,
          few_target_trees: no, largest_gap: 0, saplings_smothered: no, rainfall: 550,
          in_drought: no}
  expect: {treatment: sanitation_felling, intensity: 28, closure_after: 0.5}
  because: [sanitation_held_back]

- name: Severe damage is cleared, and the stand planted
  given: {damaged_share: 60, damage_grade: severe,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, forest_use: water_source, storeys: single,
          damage: undamaged, target_suppressed: no, crop_trees_even: no, increment_falling: no,
          few_target_trees: no, largest_gap: 0, saplings_smothered: no, rainfall: 550,
          in_drought: no}
  expect: {treatment: combined_tending, intensity: 60, closure_after: 0.28}
  because: [replant]

- name: A quarantine pest is dealt with even in a mature stand
  given: {age_group: mature, quarantine_pest: yes, damaged_share: 5,
          land_class: tree_forest, age_class: later, canopy_closure: 0.7, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: sanitation_felling, status: firm}
  because: [quarantine_order]

- name: A quarantine pest is dealt with before the land class is known
  given: {quarantine_pest: yes}
  expect: {treatment: sanitation_felling, status: provisional}
  needs: [land_class]
  warns: [quarantine_order]

- name: Nor does an old stand's blank land class put a quarantine pest out of scope
  given: {quarantine_pest: yes, age_group: mature}
  expect: {treatment: sanitation_felling, status: provisional}
  needs: [land_class]
  warns: [quarantine_order]

- name: A quarantine pest in a nursery is reported, though there is no stand to fell
  given: {quarantine_pest: yes, land_class: nursery}
  expect: {treatment: no_tending}
  warns: [quarantine_order]

- name: A gap of more than 25 m² is planted
  given: {largest_gap: 26,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, forest_use: water_source, storeys: single,
          damage: undamaged, target_suppressed: no, crop_trees_even: no, increment_falling: no,
          few_target_trees: no, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: enrichment_planting, status: firm}
  because: [after_planting]

- name: A closed-off near-mature stand that regenerates badly is assisted
  given: {age_group: near_mature, managed_by_closure: yes, regeneration: poor,
          target_seedling_share: 50, regenerates_unaided: no,
          land_class: tree_forest, age_class: later, canopy_closure: 0.7, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: assisted_regeneration, status: firm}
  because: [advise_regeneration]

- name: Crop trees for large timber are pruned
  given: {forest_use: general_timber, large_timber: yes, precious_species: no,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, storeys: single, damage: undamaged, target_suppressed: no,
          crop_trees_even: no, increment_falling: no, few_target_trees: no, largest_gap: 0,
          saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: pruning, status: firm}
  because: [after_pruning_middle_aged]

- name: Smothered saplings are freed even in the year after planting
  given: {age_group: young, saplings_smothered: yes, last_tended: 2025, plan_year: 2026,
          land_class: tree_forest, age_class: later, canopy_closure: 0.7, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, rainfall: 550, in_drought: no}
  expect: {treatment: brush_cutting, status: firm}

- name: A plantation with under 400 mm of rain is watered
  given: {origin: planted, rainfall: 399,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, in_drought: no}
  expect: {treatment: watering, status: firm}
  because: [advise_watering]

- name: Precious timber is both pruned and fertilised
  given: {forest_use: general_timber, precious_species: yes,
          land_class: tree_forest, age_group: middle_aged, age_class: later, canopy_closure: 0.7,
          origin: natural, site: medium, storeys: single, damage: undamaged, target_suppressed: no,
          crop_trees_even: no, increment_falling: no, few_target_trees: no, largest_gap: 0,
          saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: combined_tending, status: firm}
  because: [advise_pruning, advise_fertilising]

- name: The sample overlay lowers closure by exactly 0.1
  given: {canopy_closure: 0.9, sample_overlay: yes, forest_category: key_public,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          site: medium, forest_use: water_source, storeys: single, damage: undamaged,
          target_suppressed: no, crop_trees_even: no, increment_falling: no, few_target_trees: no,
          largest_gap: 0, saplings_smothered: no, rainfall: 550, in_drought: no}
  expect: {treatment: thinning, status: firm, intensity: 15, closure_after: 0.8}
  because: [local_closure_step]

- name: Under the sample overlay, public-benefit stands are thinned in place of increment felling
  given: {canopy_closure: 0.85, site: good, crop_trees_even: yes, sample_overlay: yes,
          forest_category: key_public,
          land_class: tree_forest, age_group: middle_aged, age_class: later, origin: natural,
          forest_use: water_source, storeys: single, damage: undamaged, target_suppressed: no,
          increment_falling: no, few_target_trees: no, largest_gap: 0, saplings_smothered: no,
          rainfall: 550, in_drought: no}
  expect: {treatment: thinning, status: firm}
  because: [local_no_increment_felling]

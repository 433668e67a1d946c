- name: 5 pests and 2 main pests per kg are clean
  given: {density: 5, main_density: 2, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: clean, status: firm}

- name: 5.5 pests and 2 main pests per kg are ordinary
  given: {density: 5.5, main_density: 2, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: ordinary, status: firm}

- name: 6 pests and 0 main pests per kg are ordinary
  given: {density: 6, main_density: 0, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: ordinary, status: firm}

- name: 5 pests and 2.5 main pests per kg are ordinary
  given: {density: 5, main_density: 2.5, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: ordinary, status: firm}

- name: 3 pests and 3 main pests per kg are ordinary
  given: {density: 3, main_density: 3, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: ordinary, status: firm}

- name: 30 pests and 10 main pests per kg are ordinary
  given: {density: 30, main_density: 10, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: ordinary, status: firm}

- name: 30.5 pests and 0 main pests per kg are severe
  given: {density: 30.5, main_density: 0, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: severe, status: firm}

- name: 31 pests and 2 main pests per kg are severe
  given: {density: 31, main_density: 2, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: severe, status: firm}

- name: 12 pests and 10.5 main pests per kg are severe
  given: {density: 12, main_density: 10.5, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: severe, status: firm}

- name: 11 pests and 11 main pests per kg are severe
  given: {density: 11, main_density: 11, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  expect: {pest_grade: severe, status: firm}

- name: No live pest is basically clean, with nothing to count
  given: {grain: wheat, pests: none}
  expect: {pest_grade: clean, status: firm, control: monitor}

- name: More main pests than pests in all is rejected
  given: {density: 4, main_density: 6, grain: wheat, pests: [maize_weevil, red_flour_beetle],
          bagged: no}
  undecided: [pest_grade, control]
  warns: [main_within_total]

- name: The worst sampling point counts, not the mean
  given: {points: [{insects: 0, main_insects: 0}, {insects: 31, main_insects: 1}, {insects: 2,
          main_insects: 2}], grain: wheat, pests: [maize_weevil, red_flour_beetle], bagged: no}
  expect: {pest_grade: severe, density: 31, main_density: 2}

- name: A higher count outside a bag is used
  given: {bagged: yes, density: 2, main_density: 1, bag_count: 12, bag_main_count: 1, grain: wheat,
          pests: [maize_weevil, red_flour_beetle]}
  expect: {pest_grade: ordinary}

- name: A lower count outside a bag is not
  given: {bagged: yes, density: 31, main_density: 1, bag_count: 2, bag_main_count: 1, grain: wheat,
          pests: [maize_weevil, red_flour_beetle]}
  expect: {pest_grade: severe}

- name: Any insect makes a milled product severe, and protectants are warned against
  given: {grain: milled_rice, pests: saw_toothed_beetle, density: 0.5, bagged: no}
  expect: {pest_grade: severe}
  warns: [no_protectants_on_milled_products]

- name: Flour with 30 mites per kg is clean
  given: {grain: flour, pests: flour_mite, density: 0, mite_density: 30, bagged: no}
  expect: {pest_grade: clean}

- name: Flour with 30.5 mites per kg is severe
  given: {grain: flour, pests: flour_mite, density: 0, mite_density: 30.5, bagged: no}
  expect: {pest_grade: severe}

- name: 玉米象 is a main pest
  given: {grain: wheat, pests: 玉米象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 米象 is a main pest
  given: {grain: wheat, pests: 米象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 谷蠹 is a main pest
  given: {grain: wheat, pests: 谷蠹, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 大谷盗 is a main pest
  given: {grain: wheat, pests: 大谷盗, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 绿豆象 is a main pest
  given: {grain: wheat, pests: 绿豆象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 豌豆象 is a main pest
  given: {grain: wheat, pests: 豌豆象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 蚕豆象 is a main pest
  given: {grain: wheat, pests: 蚕豆象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 咖啡豆象 is a main pest
  given: {grain: wheat, pests: 咖啡豆象, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 麦蛾 is a main pest
  given: {grain: wheat, pests: 麦蛾, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 印度谷蛾 is a main pest
  given: {grain: wheat, pests: 印度谷蛾, density: 3, bagged: no}
  expect: {pest_grade: ordinary}

- name: 赤拟谷盗 is not a main pest
  given: {grain: wheat, pests: 赤拟谷盗, density: 3, bagged: no}
  expect: {pest_grade: clean}

- name: 杂拟谷盗 is not a main pest
  given: {grain: wheat, pests: 杂拟谷盗, density: 3, bagged: no}
  expect: {pest_grade: clean}

- name: 锯谷盗 is not a main pest
  given: {grain: wheat, pests: 锯谷盗, density: 3, bagged: no}
  expect: {pest_grade: clean}

- name: 锈赤扁谷盗 is not a main pest
  given: {grain: wheat, pests: 锈赤扁谷盗, density: 3, bagged: no}
  expect: {pest_grade: clean}

- name: 粗脚粉螨 is not a main pest
  given: {grain: wheat, pests: 粗脚粉螨, density: 3, bagged: no}
  expect: {pest_grade: clean}

- name: One live 谷斑皮蠹 makes wheat dangerous
  given: {grain: wheat, pests: 谷斑皮蠹, density: 0.1}
  expect: {pest_grade: dangerous, status: firm, control: isolate, deadline: 3}
  warns: [quarantine_pest]

- name: One live 菜豆象 makes soybean dangerous
  given: {grain: soybean, pests: 菜豆象, density: 0.1}
  expect: {pest_grade: dangerous, status: firm, control: isolate, deadline: 3}
  warns: [quarantine_pest]

- name: One live 大豆象 makes rapeseed dangerous
  given: {grain: rapeseed, pests: 大豆象, density: 0.1}
  expect: {pest_grade: dangerous, status: firm, control: isolate, deadline: 3}
  warns: [quarantine_pest]

- name: One live 大谷蠹 makes maize dangerous
  given: {grain: maize, pests: 大谷蠹, density: 0.1}
  expect: {pest_grade: dangerous, status: firm, control: isolate, deadline: 3}
  warns: [quarantine_pest]

- name: A grade is provisional while the kinds of pest are unknown
  given: {grain: wheat, density: 1, main_density: 0, bagged: no}
  expect: {pest_grade: clean, status: provisional}
  needs: [pests]

- name: Ordinary grain at 15 °C is only watched
  given: {density: 5, grain_temperature: 15, grain: wheat, pests: maize_weevil, bagged: no,
          moisture: 12.5}
  expect: {control: monitor}

- name: Ordinary grain above 15 °C is treated within 15 days
  given: {density: 5, grain_temperature: 15.1, grain: wheat, pests: maize_weevil, bagged: no,
          moisture: 12.5}
  expect: {control: cold, deadline: 15}

- name: Severe grain is treated within 7 days
  given: {density: 11, grain_temperature: 29, grain: wheat, pests: maize_weevil, bagged: no,
          moisture: 12.5}
  expect: {control: refer, deadline: 7}

- name: Severe grain is treated even when it is cold
  given: {density: 11, grain_temperature: 5, grain: wheat, pests: maize_weevil, bagged: no,
          moisture: 12.5}
  expect: {deadline: 7}

- name: No treatment is advised before the pests are counted
  given: {grain_temperature: 29, grain: wheat, pests: maize_weevil, bagged: no, moisture: 12.5}
  undecided: [control]

- name: A method must suit every pest
  given: {pests: [maize_weevil, cadelle], density: 20, grain_temperature: 18, grain: wheat,
          bagged: no, moisture: 12.5}
  expect: {methods: [refer], control: refer}

- name: Paddy is never heated
  given: {grain: paddy, pests: grain_moth, density: 20, grain_temperature: 30, bagged: no,
          moisture: 12.5}
  expect: {control: refer}

- name: Peanuts are never frozen
  given: {grain: peanut, pests: indian_meal_moth, density: 20, grain_temperature: 20, bagged: no,
          moisture: 12.5}
  warns: [never_freeze_peanuts]

- name: The controls and growth of 玉米象
  given: {pests: 玉米象}
  expect: {methods: [cold, heat, refer], lowest_temperature: 17, best_from: 27, best_to: 31, lowest_humidity: 60}

- name: The controls and growth of 米象
  given: {pests: 米象}
  expect: {methods: [cold, heat, refer], lowest_temperature: 17, best_from: 27, best_to: 31, lowest_humidity: 60}

- name: The controls and growth of 谷蠹
  given: {pests: 谷蠹}
  expect: {methods: [cold, refer], lowest_temperature: 23, best_from: 32, best_to: 35, lowest_humidity: 30}

- name: The controls and growth of 大谷盗
  given: {pests: 大谷盗}
  expect: {methods: [sieve, refer], lowest_temperature: ~, best_from: 28, best_to: 30, lowest_humidity: ~}

- name: The controls and growth of 绿豆象
  given: {pests: 绿豆象}
  expect: {methods: [heat, cold, refer], lowest_temperature: 19, best_from: 28, best_to: 32, lowest_humidity: 30}

- name: The controls and growth of 豌豆象
  given: {pests: 豌豆象}
  expect: {methods: [heat, refer]}

- name: The controls and growth of 蚕豆象
  given: {pests: 蚕豆象}
  expect: {methods: [heat, refer]}

- name: The controls and growth of 咖啡豆象
  given: {pests: 咖啡豆象}
  expect: {methods: [cold, refer], lowest_temperature: 22, best_from: 28, best_to: 32, lowest_humidity: 60}

- name: The controls and growth of 麦蛾
  given: {pests: 麦蛾}
  expect: {methods: [cover, heat, refer], lowest_temperature: 16, best_from: 26, best_to: 30, lowest_humidity: 30}

- name: The controls and growth of 印度谷螟
  given: {pests: 印度谷螟}
  expect: {methods: [cover, cold, refer], lowest_temperature: 18, best_from: 28, best_to: 32, lowest_humidity: 40}

- name: The controls and growth of 赤拟谷盗
  given: {pests: 赤拟谷盗}
  expect: {methods: [sieve, cold, refer], lowest_temperature: 22, best_from: 32, best_to: 35, lowest_humidity: 1}

- name: The controls and growth of 杂拟谷盗
  given: {pests: 杂拟谷盗}
  expect: {methods: [sieve, cold, refer], lowest_temperature: 21, best_from: 30, best_to: 33, lowest_humidity: 1}

- name: The controls and growth of 锯谷盗
  given: {pests: 锯谷盗}
  expect: {methods: [sieve, cold, refer], lowest_temperature: 21, best_from: 31, best_to: 34, lowest_humidity: 10}

- name: The controls and growth of 锈赤扁谷盗
  given: {pests: 锈赤扁谷盗}
  expect: {methods: [sieve, cold, refer], lowest_temperature: 23, best_from: 32, best_to: 35, lowest_humidity: 10}

- name: The controls and growth of 粗足粉螨
  given: {pests: 粗足粉螨}
  expect: {methods: [dry_it, refer], lowest_temperature: 2.5, best_from: 21, best_to: 27, lowest_humidity: 65}

- name: The controls and growth of 谷斑皮蠹
  given: {pests: 谷斑皮蠹}
  expect: {methods: [isolate], lowest_temperature: 24, best_from: 33, best_to: 37, lowest_humidity: 1}

- name: The controls and growth of 菜豆象
  given: {pests: 菜豆象}
  expect: {methods: [isolate], lowest_temperature: 17, best_from: 27, best_to: 31, lowest_humidity: 30}

- name: Snout, pale spots in paddy points to rice weevil
  given: {grain: paddy, pests: unnamed_pest, signs: [snout, pale_spots]}
  expect: {identity: one_fits, suspect: rice_weevil}

- name: Snout, larva inside in wheat points to maize weevil
  given: {grain: wheat, pests: unnamed_pest, signs: [snout, larva_inside]}
  expect: {identity: one_fits, suspect: maize_weevil}

- name: Snout in paddy points to several fit
  given: {grain: paddy, pests: unnamed_pest, signs: [snout]}
  expect: {identity: several_fit}

- name: Dark cylinder, much frass in paddy points to lesser grain borer
  given: {grain: paddy, pests: unnamed_pest, signs: [dark_cylinder, much_frass]}
  expect: {identity: one_fits, suspect: lesser_grain_borer}

- name: Flat black, bored wood in wheat points to cadelle
  given: {grain: wheat, pests: unnamed_pest, signs: [flat_black, bored_wood]}
  expect: {identity: one_fits, suspect: cadelle}

- name: Bean shells in mung bean points to adzuki bean weevil
  given: {grain: mung_bean, pests: unnamed_pest, signs: [bean_shells]}
  expect: {identity: one_fits, suspect: adzuki_bean_weevil}

- name: Round hole in pea points to pea weevil
  given: {grain: pea, pests: unnamed_pest, signs: [round_hole]}
  expect: {identity: one_fits, suspect: pea_weevil}

- name: Round hole in broad bean points to broad bean weevil
  given: {grain: broad_bean, pests: unnamed_pest, signs: [round_hole]}
  expect: {identity: one_fits, suspect: broad_bean_weevil}

- name: Jumps in maize points to coffee bean weevil
  given: {grain: maize, pests: unnamed_pest, signs: [jumps]}
  expect: {identity: one_fits, suspect: coffee_bean_weevil}

- name: Fringed wings, hollow kernels in wheat points to grain moth
  given: {grain: wheat, pests: unnamed_pest, signs: [fringed_wings, hollow_kernels]}
  expect: {identity: one_fits, suspect: grain_moth}

- name: Webbing in peanut points to indian meal moth
  given: {grain: peanut, pests: unnamed_pest, signs: [webbing]}
  expect: {identity: one_fits, suspect: indian_meal_moth}

- name: Red brown, grey flour in flour points to several fit
  given: {grain: flour, pests: unnamed_pest, signs: [red_brown, grey_flour]}
  expect: {identity: several_fit}

- name: Flat small, toothed thorax in wheat points to saw toothed beetle
  given: {grain: wheat, pests: unnamed_pest, signs: [flat_small, toothed_thorax]}
  expect: {identity: one_fits, suspect: saw_toothed_beetle}

- name: Flat small, long antennae in wheat points to rusty grain beetle
  given: {grain: wheat, pests: unnamed_pest, signs: [flat_small, long_antennae]}
  expect: {identity: one_fits, suspect: rusty_grain_beetle}

- name: Moving dust in flour points to flour mite
  given: {grain: flour, pests: unnamed_pest, signs: [moving_dust]}
  expect: {identity: one_fits, suspect: flour_mite}

- name: Larval damage, germ eaten in wheat points to khapra beetle
  given: {grain: wheat, pests: unnamed_pest, signs: [larval_damage, germ_eaten]}
  expect: {identity: one_fits, suspect: khapra_beetle}
  warns: [quarantine_suspected]

- name: Several holes in soybean points to bean weevil
  given: {grain: soybean, pests: unnamed_pest, signs: [several_holes]}
  expect: {identity: one_fits, suspect: bean_weevil}
  warns: [quarantine_suspected]

- name: A trap catch of 10 forecasts 0–5, and grades nothing
  given: {grain: wheat, trap_catch: 10}
  expect: {trap_density: 0–5}
  undecided: [pest_grade]

- name: A trap catch of 11 forecasts 6–30, and grades nothing
  given: {grain: wheat, trap_catch: 11}
  expect: {trap_density: 6–30}
  undecided: [pest_grade]

- name: A trap catch of 20 forecasts 6–30, and grades nothing
  given: {grain: wheat, trap_catch: 20}
  expect: {trap_density: 6–30}
  undecided: [pest_grade]

- name: A trap catch of 21 forecasts 31+, and grades nothing
  given: {grain: wheat, trap_catch: 21}
  expect: {trap_density: 31+}
  undecided: [pest_grade]

- name: At 0 °C and 11% cold kills in 32 days
  given: {grain_temperature: 0, moisture: 11}
  expect: {freeze_days: 32}

- name: At -5 °C and 11% cold kills in 20 days
  given: {grain_temperature: -5, moisture: 11}
  expect: {freeze_days: 20}

- name: At -10 °C and 11% cold kills in 10 days
  given: {grain_temperature: -10, moisture: 11}
  expect: {freeze_days: 10}

- name: At 0 °C and 14% cold kills in 60 days
  given: {grain_temperature: 0, moisture: 14}
  expect: {freeze_days: 60}

- name: At -5 °C and 14% cold kills in 33 days
  given: {grain_temperature: -5, moisture: 14}
  expect: {freeze_days: 33}

- name: At -10 °C and 14% cold kills in 15 days
  given: {grain_temperature: -10, moisture: 14}
  expect: {freeze_days: 15}

- name: At 0 °C and 18% cold kills in 110 days
  given: {grain_temperature: 0, moisture: 18}
  expect: {freeze_days: 110}

- name: At -5 °C and 18% cold kills in 75 days
  given: {grain_temperature: -5, moisture: 18}
  expect: {freeze_days: 75}

- name: At -10 °C and 18% cold kills in 32 days
  given: {grain_temperature: -10, moisture: 18}
  expect: {freeze_days: 32}

- name: Signs that no one pest shows are those of several
  given: {grain: wheat, pests: unnamed_pest, signs: [webbing, much_frass]}
  expect: {identity: several_fit, suspects: [indian_meal_moth, lesser_grain_borer]}

- name: Without signs nothing is identified
  given: {grain: wheat, pests: none, signs: none}
  expect: {identity: no_signs}

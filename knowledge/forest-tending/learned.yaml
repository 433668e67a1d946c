# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 2
decisions:
  treatment:
    method: fitted-freely
    scores: {equal: 0.94, water-filling: 0.998, relevance: 0.999, fitted: 1.0, fitted-freely: 1.0}
    weights: {age_group: 4.18, canopy_closure: 1.1, closure_class: 4.83, cover_class: 0.53, crop_trees_even: 0.19,
      diameter: 0.71, forest_category: 0.01, forest_use: 0.04, height: 0.72, land_class: 0.68, land_quality: 0.23,
      origin: 0.11, planted_saplings: 1.12, saplings_smothered: 4.05, site: 0.22, species: 0.13, stand_type: 0.11,
      stems: 0.89, structure: 0.02, target_suppressed: 0.26, volume: 0.87}
    measures:
      age_group:
        kind: table
        similarities:
          not_applicable: {young: 0.27, middle_aged: 0.16, near_mature: 0.4, mature: 0.2}
          young: {middle_aged: 0.09, near_mature: 0.6, mature: 0.4, over_mature: 0.2}
          middle_aged: {near_mature: 0.8, mature: 0.6, over_mature: 0.4}
          near_mature: {mature: 0.8, over_mature: 0.6}
          mature: {over_mature: 0.8}
      canopy_closure:
        kind: scale
        knots:
        - [-0.95, -1.0]
        - [0.0, 0.0]
        - [0.25, 0.168]
        - [0.3, 0.226]
        - [0.35, 0.264]
        - [0.55, 0.413]
        - [0.6, 0.49]
        - [0.7, 0.678]
        - [0.75, 0.725]
        - [0.8, 0.852]
        - [0.85, 0.909]
        - [0.95, 1.0]
        - [1.9, 2.0]
      closure_class:
        kind: table
        similarities:
          unclosed: {low: 0.5, medium: 0.67, high: 0.05}
          low: {medium: 0.73, high: 0.14}
          medium: {high: 0.08}
      cover_class:
        kind: table
        similarities:
          scant: {sparse: 0.67, medium: 0.33}
          sparse: {medium: 0.71, dense: 0.1}
          medium: {dense: 0.36}
      diameter:
        kind: scale
        knots:
        - [-27.7, -1.0]
        - [0.0, 0.0]
        - [2.6, 0.101]
        - [2.7, 0.178]
        - [6.4, 0.278]
        - [9.5, 0.387]
        - [9.6, 0.412]
        - [9.7, 0.483]
        - [12.9, 0.598]
        - [13.0, 0.618]
        - [13.1, 0.681]
        - [17.0, 0.798]
        - [27.7, 1.0]
        - [55.4, 2.0]
      forest_category:
        kind: table
        similarities:
          public_benefit: {key_public: 0.67, general_public: 0.67}
          key_public: {general_public: 0.41}
          general_public: {general_commercial: 0.09}
          commercial: {key_commercial: 0.67, general_commercial: 0.67}
          key_commercial: {general_commercial: 0.5}
      forest_use:
        kind: table
        similarities:
          protection: {water_source: 0.67, soil_protection: 0.67, windbreak: 0.67, farm_shelter: 0.67,
            bank_protection: 0.67, road_protection: 0.67}
          water_source: {soil_protection: 0.54, windbreak: 0.5, farm_shelter: 0.5, bank_protection: 0.5,
            road_protection: 0.5, scenic: 0.14, short_rotation: 0.31, fast_growing: 0.4, general_timber: 0.46}
          soil_protection: {windbreak: 0.5, farm_shelter: 0.5, bank_protection: 0.5, road_protection: 0.5,
            scenic: 0.09, short_rotation: 0.24, fast_growing: 0.51, general_timber: 0.47}
          windbreak: {farm_shelter: 0.5, bank_protection: 0.5, road_protection: 0.5}
          farm_shelter: {bank_protection: 0.5, road_protection: 0.5}
          bank_protection: {road_protection: 0.5}
          special_use: {defence: 0.67, research: 0.67, seed_stand: 0.67, environmental: 0.67, scenic: 0.67,
            memorial: 0.67, nature_reserve: 0.67}
          defence: {research: 0.5, seed_stand: 0.5, environmental: 0.5, scenic: 0.5, memorial: 0.5, nature_reserve: 0.5}
          research: {seed_stand: 0.5, environmental: 0.5, scenic: 0.5, memorial: 0.5, nature_reserve: 0.5}
          seed_stand: {environmental: 0.5, scenic: 0.5, memorial: 0.5, nature_reserve: 0.5}
          environmental: {scenic: 0.5, memorial: 0.5, nature_reserve: 0.5}
          scenic: {memorial: 0.5, nature_reserve: 0.5, short_rotation: 0.19, fast_growing: 0.11}
          memorial: {nature_reserve: 0.5}
          timber: {short_rotation: 0.67, fast_growing: 0.67, general_timber: 0.67}
          short_rotation: {fast_growing: 0.36, general_timber: 0.49}
          fast_growing: {general_timber: 0.7}
      height:
        kind: scale
        knots:
        - [-24.6, -1.0]
        - [0.0, 0.0]
        - [2.3, 0.165]
        - [5.5, 0.263]
        - [8.0, 0.367]
        - [10.5, 0.472]
        - [10.6, 0.558]
        - [10.7, 0.579]
        - [13.6, 0.704]
        - [16.6, 0.814]
        - [24.6, 1.0]
        - [49.2, 2.0]
      land_class:
        kind: table
        similarities:
          tree_forest: {open_forest: 0.22}
          open_forest: {new_plantation: 0.17}
          unestablished: {new_plantation: 0.67, new_closure: 0.67}
          new_plantation: {new_closure: 0.5}
          unstocked: {felled: 0.67, burnt: 0.67}
          felled: {burnt: 0.5}
      land_quality:
        kind: table
        similarities:
          grade_1: {grade_2: 0.85, grade_3: 0.2, grade_4: 0.14, grade_5: 0.09}
          grade_2: {grade_3: 0.27, grade_4: 0.21, grade_5: 0.16, not_applicable: 0.2}
          grade_3: {grade_4: 0.8, grade_5: 0.73, not_applicable: 0.4}
          grade_4: {grade_5: 0.82, not_applicable: 0.6}
          grade_5: {not_applicable: 0.8}
      origin:
        kind: table
        similarities:
          natural: {wholly_natural: 0.67, assisted: 0.67, natural_sprout: 0.67}
          wholly_natural: {assisted: 0.5, natural_sprout: 0.74, planted: 0.05}
          assisted: {natural_sprout: 0.5}
          plantation: {planted: 0.67, direct_sown: 0.67, air_sown: 0.67, plantation_sprout: 0.67}
          planted: {direct_sown: 0.5, air_sown: 0.5, plantation_sprout: 0.5}
          direct_sown: {air_sown: 0.5, plantation_sprout: 0.5}
          air_sown: {plantation_sprout: 0.5}
      planted_saplings:
        kind: scale
        knots:
        - [-3750.0, -1.0]
        - [0.0, 0.0]
        - [1470.0, 0.43]
        - [1560.0, 0.476]
        - [1990.0, 0.62]
        - [2270.0, 0.705]
        - [2710.0, 0.797]
        - [3750.0, 1.0]
        - [7500.0, 2.0]
      site:
        kind: table
        similarities:
          poor: {medium: 0.74}
          medium: {good: 0.16}
      species:
        kind: table
        similarities:
          conifer: {pine: 0.67, korean_pine: 0.5, scots_pine: 0.5, red_pine: 0.5, chinese_pine: 0.5, armand_pine: 0.5,
            larch: 0.67, spruce: 0.67, fir: 0.67, cypress: 0.67, mixed_conifers: 0.67}
          pine: {korean_pine: 0.8, scots_pine: 0.8, red_pine: 0.8, chinese_pine: 0.8, armand_pine: 0.8,
            larch: 0.5, spruce: 0.5, fir: 0.5, cypress: 0.5, mixed_conifers: 0.5}
          korean_pine: {scots_pine: 0.56, red_pine: 0.67, chinese_pine: 0.67, armand_pine: 0.67, larch: 0.61,
            spruce: 0.49, fir: 0.4, cypress: 0.4, mixed_conifers: 0.4, oak: 0.37, white_birch: 0.38, poplar: 0.31,
            mixed_broadleaves: 0.37, mixed: 0.3}
          scots_pine: {red_pine: 0.67, chinese_pine: 0.67, armand_pine: 0.67, larch: 0.35, spruce: 0.59,
            fir: 0.4, cypress: 0.4, mixed_conifers: 0.4, oak: 0.09, white_birch: 0.09, poplar: 0.09, mixed_broadleaves: 0.09}
          red_pine: {chinese_pine: 0.67, armand_pine: 0.67, larch: 0.4, spruce: 0.4, fir: 0.4, cypress: 0.4,
            mixed_conifers: 0.4}
          chinese_pine: {armand_pine: 0.67, larch: 0.4, spruce: 0.4, fir: 0.4, cypress: 0.4, mixed_conifers: 0.4}
          armand_pine: {larch: 0.4, spruce: 0.4, fir: 0.4, cypress: 0.4, mixed_conifers: 0.4}
          larch: {spruce: 0.35, fir: 0.5, cypress: 0.5, mixed_conifers: 0.5, oak: 0.48, white_birch: 0.54,
            poplar: 0.5, mixed_broadleaves: 0.48, mixed: 0.42}
          spruce: {fir: 0.5, cypress: 0.5, mixed_conifers: 0.5, oak: 0.06, white_birch: 0.06, poplar: 0.06,
            mixed_broadleaves: 0.06, mixed: 0.01}
          fir: {cypress: 0.5, mixed_conifers: 0.5}
          cypress: {mixed_conifers: 0.5}
          broadleaf: {hard_broadleaf: 0.67, oak: 0.5, ash: 0.5, walnut: 0.5, cork_tree: 0.5, lime: 0.67,
            birch: 0.67, white_birch: 0.5, elm: 0.67, soft_broadleaf: 0.67, poplar: 0.5, willow: 0.5,
            mixed_broadleaves: 0.67}
          hard_broadleaf: {oak: 0.8, ash: 0.8, walnut: 0.8, cork_tree: 0.8, lime: 0.5, birch: 0.5, white_birch: 0.4,
            elm: 0.5, soft_broadleaf: 0.5, poplar: 0.4, willow: 0.4, mixed_broadleaves: 0.5}
          oak: {ash: 0.67, walnut: 0.67, cork_tree: 0.67, lime: 0.4, birch: 0.4, white_birch: 0.7, elm: 0.4,
            soft_broadleaf: 0.4, poplar: 0.64, willow: 0.33, mixed_broadleaves: 0.75, mixed: 0.39}
          ash: {walnut: 0.67, cork_tree: 0.67, lime: 0.4, birch: 0.4, white_birch: 0.33, elm: 0.4, soft_broadleaf: 0.4,
            poplar: 0.33, willow: 0.33, mixed_broadleaves: 0.4}
          walnut: {cork_tree: 0.67, lime: 0.4, birch: 0.4, white_birch: 0.33, elm: 0.4, soft_broadleaf: 0.4,
            poplar: 0.33, willow: 0.33, mixed_broadleaves: 0.4}
          cork_tree: {lime: 0.4, birch: 0.4, white_birch: 0.33, elm: 0.4, soft_broadleaf: 0.4, poplar: 0.33,
            willow: 0.33, mixed_broadleaves: 0.4}
          lime: {birch: 0.5, white_birch: 0.4, elm: 0.5, soft_broadleaf: 0.5, poplar: 0.4, willow: 0.4,
            mixed_broadleaves: 0.5}
          birch: {white_birch: 0.8, elm: 0.5, soft_broadleaf: 0.5, poplar: 0.4, willow: 0.4, mixed_broadleaves: 0.5}
          white_birch: {elm: 0.4, soft_broadleaf: 0.4, poplar: 0.67, willow: 0.33, mixed_broadleaves: 0.71,
            mixed: 0.46}
          elm: {soft_broadleaf: 0.5, poplar: 0.4, willow: 0.4, mixed_broadleaves: 0.5}
          soft_broadleaf: {poplar: 0.8, willow: 0.8, mixed_broadleaves: 0.5}
          poplar: {willow: 0.67, mixed_broadleaves: 0.7, mixed: 0.44}
          willow: {mixed_broadleaves: 0.4}
          mixed_broadleaves: {mixed: 0.38}
      stand_type:
        kind: table
        similarities:
          broadleaf: {conifer: 0.13, mixed: 0.2}
      stems:
        kind: scale
        knots:
        - [-6720.0, -1.0]
        - [0.0, 0.0]
        - [90.0, 0.125]
        - [800.0, 0.232]
        - [860.0, 0.266]
        - [870.0, 0.334]
        - [1270.0, 0.418]
        - [1760.0, 0.53]
        - [2420.0, 0.643]
        - [3580.0, 0.776]
        - [6720.0, 1.0]
        - [13440.0, 2.0]
      structure:
        kind: table
        similarities:
          not_applicable: {simple: 0.67, fairly_complete: 0.33}
          simple: {fairly_complete: 0.43, complete: 0.11}
          fairly_complete: {complete: 0.67}
      volume:
        kind: scale
        knots:
        - [-349.0, -1.0]
        - [0.0, 0.0]
        - [4.0, 0.138]
        - [31.0, 0.23]
        - [57.0, 0.328]
        - [85.0, 0.42]
        - [86.0, 0.504]
        - [88.0, 0.533]
        - [130.0, 0.667]
        - [187.0, 0.794]
        - [349.0, 1.0]
        - [698.0, 2.0]
    voting:
      neighbours: 5
      threshold: 0.7
      sharpness: 68.0
      calibration:
      - {known: 0.0, base: -1.99, odds: 0.6, share: 1.26, similarity: 1.16}
      - {known: 0.25, base: -1.93, odds: 0.68, share: 1.31, similarity: 1.25}
      - {known: 0.6, base: -1.93, odds: 0.66, share: 1.19, similarity: 1.18}
      - {known: 1.0, base: -1.34, odds: 0.84, share: 1.77, similarity: 2.43}
      interval: {coverage: 0.9, stretch: 1.645, slack: 0.0}
      wide: 0.5
      reliability:
        beats_guess: true
        accuracies:
        - [0.3, 1.0]
        - [0.35, 1.0]
        - [0.4, 1.0]
        - [0.45, 1.0]
        - [0.5, 1.0]
        - [0.55, 1.0]
        - [0.6, 1.0]
        - [0.65, 1.0]
        - [0.7, 1.0]
        - [0.75, 1.0]
        - [0.8, 1.0]
        - [0.85, 1.0]
        - [0.9, 1.0]
        - [0.93, 1.0]
        - [0.95, 1.0]
        - [0.97, 1.0]
        - [0.99, 1.0]
      nearest_decides: false
training:
  units: {area: ha, damaged_share: '%', diameter: cm, dying_share: '%', height: m, intensity: '%', largest_gap: m2,
    least_stems: stems/ha, mean_age: year, planted_saplings: stems/ha, rainfall: mm, sapling_survival: '%',
    shrub_cover: '%', stems: stems/ha, target_seedling_share: '%', volume: m3/ha}
  vocabulary: 098bccf3163d
  cases: {sample-001: 1766b4da42483344, sample-026: a555b56dc6e130e5, sample-052: eea9761eddeb8202, sample-078: ffbc6de43c9e3c51,
    sample-104: fa59abe3884f6864, sample-129: e62cd418450ae8fe, sample-155: a179a9f26c82c3aa, sample-181: 9cae045beba41e7d,
    sample-207: bab3998759f225fd, sample-232: ac6c74f2915c3fbd, sample-258: f9820800376424b0, sample-284: 8a8b0eae8a9b507b,
    sample-310: 499a810e700e2547, sample-336: 40a5c5f11b94a379, sample-361: 3b5cf93d59b7da97, sample-387: c01de0c64eac7753,
    sample-413: 9a1d1af81b42c38b, sample-439: 014b1ba37df84377, sample-464: 23d4b1c3cb69367f, sample-490: 60318706ac9be8be,
    sample-516: 3d37301e716e93ea, sample-542: d81c466601ab8f63, sample-568: 5c460f04cb06cc06, sample-593: 5db8dcb3ffc5de93,
    sample-619: e14ce19a431b3f12, sample-645: 5587dd7e6f75ef21, sample-671: 67f0ed8e58b68866, sample-696: e0c02c4dd2044531,
    sample-722: df5ab53c2c3ad558, sample-748: c9f06792d64ac20f, sample-774: 75d3230e960d954d, sample-800: 56237519c8574982}

# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 2
decisions:
  growth_index:
    method: water-filling
    scores: {equal: 0.1002, water-filling: 0.0892, relevance: 0.1039, fitted: 0.1037, fitted-freely: 0.09979}
    weights: {ground_apr: 0.0, ground_aug: 0.0, ground_feb: 3.09, ground_jan: 0.0, ground_jul: 0.0, ground_jun: 0.0,
      ground_mar: 5.75, ground_may: 0.0, ground_prev_aug: 0.84, ground_prev_dec: 0.0, ground_prev_jul: 0.0,
      ground_prev_jun: 0.0, ground_prev_nov: 0.0, ground_prev_oct: 1.22, ground_prev_sep: 0.0, ground_sep: 0.0,
      rain_apr: 0.0, rain_aug: 0.0, rain_feb: 0.0, rain_jan: 0.0, rain_jul: 5.77, rain_jun: 0.0, rain_mar: 1.5,
      rain_may: 0.64, rain_prev_aug: 0.0, rain_prev_dec: 1.7, rain_prev_jul: 3.28, rain_prev_jun: 3.83,
      rain_prev_nov: 0.0, rain_prev_oct: 0.74, rain_prev_sep: 2.92, rain_sep: 3.88, sun_apr: 0.0, sun_aug: 2.27,
      sun_feb: 0.0, sun_jan: 3.56, sun_jul: 0.0, sun_jun: 2.16, sun_mar: 0.0, sun_may: 4.68, sun_prev_aug: 2.02,
      sun_prev_dec: 0.0, sun_prev_jul: 0.0, sun_prev_jun: 0.0, sun_prev_nov: 0.0, sun_prev_oct: 2.2, sun_prev_sep: 0.0,
      sun_sep: 2.83, temp_apr: 0.0, temp_aug: 0.0, temp_feb: 0.02, temp_jan: 0.0, temp_jul: 0.0, temp_jun: 0.0,
      temp_mar: 5.11, temp_may: 0.0, temp_prev_aug: 0.0, temp_prev_dec: 0.0, temp_prev_jul: 3.21, temp_prev_jun: 0.0,
      temp_prev_nov: 0.0, temp_prev_oct: 0.79, temp_prev_sep: 0.0, temp_sep: 0.0}
    measures: {}
    voting:
      neighbours: 5
      threshold: 0.7
      sharpness: 66.0
      calibration: []
      interval: {coverage: 0.9, stretch: 0.0197, slack: 8.94}
      wide: 0.5
      reliability:
        beats_guess: true
        accuracies: []
      nearest_decides: false
training:
  units: {cloud_apr: '%', cloud_aug: '%', cloud_feb: '%', cloud_jan: '%', cloud_jul: '%', cloud_jun: '%',
    cloud_mar: '%', cloud_may: '%', cloud_prev_aug: '%', cloud_prev_dec: '%', cloud_prev_jul: '%', cloud_prev_jun: '%',
    cloud_prev_nov: '%', cloud_prev_oct: '%', cloud_prev_sep: '%', cloud_sep: '%', ground_apr: degC, ground_aug: degC,
    ground_feb: degC, ground_jan: degC, ground_jul: degC, ground_jun: degC, ground_mar: degC, ground_may: degC,
    ground_prev_aug: degC, ground_prev_dec: degC, ground_prev_jul: degC, ground_prev_jun: degC, ground_prev_nov: degC,
    ground_prev_oct: degC, ground_prev_sep: degC, ground_sep: degC, growth_rate: '%', rain_apr: mm, rain_aug: mm,
    rain_feb: mm, rain_jan: mm, rain_jul: mm, rain_jun: mm, rain_mar: mm, rain_may: mm, rain_prev_aug: mm,
    rain_prev_dec: mm, rain_prev_jul: mm, rain_prev_jun: mm, rain_prev_nov: mm, rain_prev_oct: mm, rain_prev_sep: mm,
    rain_sep: mm, sun_apr: '%', sun_aug: '%', sun_feb: '%', sun_jan: '%', sun_jul: '%', sun_jun: '%',
    sun_mar: '%', sun_may: '%', sun_prev_aug: '%', sun_prev_dec: '%', sun_prev_jul: '%', sun_prev_jun: '%',
    sun_prev_nov: '%', sun_prev_oct: '%', sun_prev_sep: '%', sun_sep: '%', temp_apr: degC, temp_aug: degC,
    temp_feb: degC, temp_jan: degC, temp_jul: degC, temp_jun: degC, temp_mar: degC, temp_may: degC, temp_prev_aug: degC,
    temp_prev_dec: degC, temp_prev_jul: degC, temp_prev_jun: degC, temp_prev_nov: degC, temp_prev_oct: degC,
    temp_prev_sep: degC, temp_sep: degC, usual_rate: '%'}
  vocabulary: e0adf743f3d3
  cases: {sample-1941: 94b74fe1907cb422, sample-1943: 543ffe040d08f849, sample-1946: 9b8921436be565fd,
    sample-1948: 1e8db05f7cc1ff60, sample-1951: 3767d1f7d04bf96f, sample-1953: b321a8e5e493497e, sample-1956: 32734ce63f68de93,
    sample-1958: a734dca2bc79306d, sample-1961: e4ce8ecbde459d5e, sample-1963: 0de77ca507981d07, sample-1966: afabf64da4a82c8a,
    sample-1969: af57e69586302376, sample-1971: 59789a6a3c957bf2, sample-1974: 1de4592feb5441e5, sample-1976: 5847dca3d5594a5c,
    sample-1979: b535885a6dac73e2, sample-1981: f5611229c1cf255f, sample-1984: 862542ee3b8c5b5c, sample-1986: 379763c70625f912,
    sample-1989: 5f004072b2b36f87, sample-1991: 92ef843d9e60128b, sample-1994: e2a17ab5fad7a92f, sample-1997: b268b94827872c93,
    sample-1999: acd2725e9dd7166e, sample-2002: 12842b16cd2d80fb, sample-2004: fb09a69f17bd936a, sample-2007: 9f6544ac9e65b784,
    sample-2009: a12f0795420dda60, sample-2012: c92e3638d05ae7c8, sample-2014: 017ee635c7df7e25, sample-2017: 046c8b559f3518ff,
    sample-2020: 60b105c4ed0c61cc}

# Conditioning reads the adsorption curve 2.5 points above the moisture that is given.

- name: Wheat, desorption, 20% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 8.48, grain_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Wheat, desorption, 30% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 9.82, grain_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Wheat, desorption, 40% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 11.21, grain_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Wheat, desorption, 50% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 12.57, grain_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Wheat, desorption, 60% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 13.93, grain_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Wheat, desorption, 70% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 15.44, grain_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Wheat, desorption, 80% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 17.38, grain_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Wheat, desorption, 90% at 20 °C
  given: {grain: wheat, purpose: cooling, moisture: 20.54, grain_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Wheat, desorption, 70% at 0 °C
  given: {grain: wheat, purpose: cooling, moisture: 17.18, grain_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Wheat, desorption, 70% at 35 °C
  given: {grain: wheat, purpose: cooling, moisture: 14.135, grain_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Wheat, adsorption, 20% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 4, air_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Wheat, adsorption, 30% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 5.3, air_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Wheat, adsorption, 40% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 6.7, air_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Wheat, adsorption, 50% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 8.17, air_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Wheat, adsorption, 60% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 9.7, air_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Wheat, adsorption, 70% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 11.4, air_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Wheat, adsorption, 80% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 13.35, air_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Wheat, adsorption, 90% at 20 °C
  given: {grain: wheat, purpose: conditioning, moisture: 17.6, air_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Wheat, adsorption, 70% at 0 °C
  given: {grain: wheat, purpose: conditioning, moisture: 12.62, air_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Wheat, adsorption, 70% at 35 °C
  given: {grain: wheat, purpose: conditioning, moisture: 10.485, air_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Paddy, desorption, 20% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 8.22, grain_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Paddy, desorption, 30% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 9.81, grain_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Paddy, desorption, 40% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 11.21, grain_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Paddy, desorption, 50% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 12.51, grain_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Paddy, desorption, 60% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 13.89, grain_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Paddy, desorption, 70% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 15.35, grain_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Paddy, desorption, 80% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 16.89, grain_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Paddy, desorption, 90% at 20 °C
  given: {grain: paddy, purpose: cooling, moisture: 19.39, grain_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Paddy, desorption, 70% at 0 °C
  given: {grain: paddy, purpose: cooling, moisture: 17.05, grain_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Paddy, desorption, 70% at 35 °C
  given: {grain: paddy, purpose: cooling, moisture: 14.075, grain_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Paddy, adsorption, 20% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 4.41, air_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Paddy, adsorption, 30% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 5.71, air_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Paddy, adsorption, 40% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 6.93, air_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Paddy, adsorption, 50% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 8.23, air_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Paddy, adsorption, 60% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 9.67, air_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Paddy, adsorption, 70% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 11.11, air_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Paddy, adsorption, 80% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 12.91, air_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Paddy, adsorption, 90% at 20 °C
  given: {grain: paddy, purpose: conditioning, moisture: 15.81, air_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Paddy, adsorption, 70% at 0 °C
  given: {grain: paddy, purpose: conditioning, moisture: 12.05, air_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Paddy, adsorption, 70% at 35 °C
  given: {grain: paddy, purpose: conditioning, moisture: 10.405, air_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Milled rice, desorption, 20% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 8.79, grain_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Milled rice, desorption, 30% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 10.31, grain_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Milled rice, desorption, 40% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 11.61, grain_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Milled rice, desorption, 50% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 12.94, grain_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Milled rice, desorption, 60% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 14.27, grain_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Milled rice, desorption, 70% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 15.55, grain_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Milled rice, desorption, 80% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 17.23, grain_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Milled rice, desorption, 90% at 20 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 19.58, grain_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Milled rice, desorption, 70% at 0 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 17.09, grain_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Milled rice, desorption, 70% at 35 °C
  given: {grain: milled_rice, purpose: cooling, moisture: 14.395, grain_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Milled rice, adsorption, 20% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 5.23, air_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Milled rice, adsorption, 30% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 6.6, air_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Milled rice, adsorption, 40% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 7.86, air_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Milled rice, adsorption, 50% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 9.11, air_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Milled rice, adsorption, 60% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 10.43, air_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Milled rice, adsorption, 70% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 11.82, air_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Milled rice, adsorption, 80% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 13.53, air_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Milled rice, adsorption, 90% at 20 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 16.26, air_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Milled rice, adsorption, 70% at 0 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 12.86, air_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Milled rice, adsorption, 70% at 35 °C
  given: {grain: milled_rice, purpose: conditioning, moisture: 11.04, air_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Maize, desorption, 20% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 8.64, grain_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Maize, desorption, 30% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 10.02, grain_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Maize, desorption, 40% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 11.36, grain_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Maize, desorption, 50% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 12.71, grain_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Maize, desorption, 60% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 14.04, grain_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Maize, desorption, 70% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 15.46, grain_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Maize, desorption, 80% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 17.31, grain_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Maize, desorption, 90% at 20 °C
  given: {grain: maize, purpose: cooling, moisture: 20.16, grain_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Maize, desorption, 70% at 0 °C
  given: {grain: maize, purpose: cooling, moisture: 16.98, grain_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Maize, desorption, 70% at 35 °C
  given: {grain: maize, purpose: cooling, moisture: 14.32, grain_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Maize, adsorption, 20% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 4.68, air_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Maize, adsorption, 30% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 5.82, air_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Maize, adsorption, 40% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 7.04, air_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Maize, adsorption, 50% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 8.36, air_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Maize, adsorption, 60% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 9.87, air_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Maize, adsorption, 70% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 11.45, air_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Maize, adsorption, 80% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 13.86, air_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Maize, adsorption, 90% at 20 °C
  given: {grain: maize, purpose: conditioning, moisture: 17.35, air_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Maize, adsorption, 70% at 0 °C
  given: {grain: maize, purpose: conditioning, moisture: 12.47, air_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Maize, adsorption, 70% at 35 °C
  given: {grain: maize, purpose: conditioning, moisture: 10.685, air_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Soybean, desorption, 20% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 5.95, grain_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Soybean, desorption, 30% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 6.88, grain_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Soybean, desorption, 40% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 7.87, grain_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Soybean, desorption, 50% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 9.07, grain_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Soybean, desorption, 60% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 10.84, grain_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Soybean, desorption, 70% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 13.02, grain_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Soybean, desorption, 80% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 16.74, grain_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Soybean, desorption, 90% at 20 °C
  given: {grain: soybean, purpose: cooling, moisture: 23.55, grain_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Soybean, desorption, 70% at 0 °C
  given: {grain: soybean, purpose: cooling, moisture: 14.34, grain_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Soybean, desorption, 70% at 35 °C
  given: {grain: soybean, purpose: cooling, moisture: 12.03, grain_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Soybean, adsorption, 20% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 2.25, air_temperature: 20}
  expect: {grain_humidity: 20.00}
- name: Soybean, adsorption, 30% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 3.25, air_temperature: 20}
  expect: {grain_humidity: 30.00}
- name: Soybean, adsorption, 40% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 4.44, air_temperature: 20}
  expect: {grain_humidity: 40.00}
- name: Soybean, adsorption, 50% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 6.02, air_temperature: 20}
  expect: {grain_humidity: 50.00}
- name: Soybean, adsorption, 60% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 7.84, air_temperature: 20}
  expect: {grain_humidity: 60.00}
- name: Soybean, adsorption, 70% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 10.14, air_temperature: 20}
  expect: {grain_humidity: 70.00}
- name: Soybean, adsorption, 80% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 14, air_temperature: 20}
  expect: {grain_humidity: 80.00}
- name: Soybean, adsorption, 90% at 20 °C
  given: {grain: soybean, purpose: conditioning, moisture: 21.02, air_temperature: 20}
  expect: {grain_humidity: 90.00}
- name: Soybean, adsorption, 70% at 0 °C
  given: {grain: soybean, purpose: conditioning, moisture: 11.02, air_temperature: 0}
  expect: {grain_humidity: 70.00}
- name: Soybean, adsorption, 70% at 35 °C
  given: {grain: soybean, purpose: conditioning, moisture: 9.48, air_temperature: 35}
  expect: {grain_humidity: 70.00}

- name: Wheat of 14.87% is at 70% by henderson
  given: {grain: wheat, equation: henderson, purpose: cooling, moisture: 14.87,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Maize of 14.63% is at 70% by henderson
  given: {grain: maize, equation: henderson, purpose: cooling, moisture: 14.63,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Paddy of 13.81% is at 70% by henderson
  given: {grain: paddy, equation: henderson, purpose: cooling, moisture: 13.81,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Soybean of 12.56% is at 70% by henderson
  given: {grain: soybean, equation: henderson, purpose: cooling, moisture: 12.56,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Wheat of 14.89% is at 70% by chung-pfost
  given: {grain: wheat, equation: chung_pfost, purpose: cooling, moisture: 14.89,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Maize of 13.89% is at 70% by chung-pfost
  given: {grain: maize, equation: chung_pfost, purpose: cooling, moisture: 13.89,
          grain_temperature: 20}
  expect: {grain_humidity: 70}

- name: Saturated air of 0 °C at 30 °C, by the vapour densities
  given: {air_temperature: 0, air_humidity: 100, grain_temperature: 30}
  expect: {warmed_humidity: 16.10, dew_point: 0.00}

- name: Saturated air of 10 °C at 30 °C, by the vapour densities
  given: {air_temperature: 10, air_humidity: 100, grain_temperature: 30}
  expect: {warmed_humidity: 31.06, dew_point: 10.00}

- name: Saturated air of 20 °C at 30 °C, by the vapour densities
  given: {air_temperature: 20, air_humidity: 100, grain_temperature: 30}
  expect: {warmed_humidity: 56.99, dew_point: 20.00}

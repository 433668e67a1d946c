- table: curve_points
  title: {en: Where the curve is read, zh: 平衡曲线的查值点}
  source: LS/T 1202-2002, 7.1 to 7.3 // LS/T 1202-2002，7.1 至 7.3
  inputs: [purpose]
  outputs:
    - curve
    - {name: curve_moisture, unit: "%", label: {en: Moisture on the curve, zh: 查值水分}}
    - {name: curve_temperature, unit: °C, label: {en: Temperature on the curve, zh: 查值温度}}
  rows: |
    purpose                | curve      | curve_moisture | curve_temperature
    none, cooling, natural | desorption | moisture       | grain_temperature
    drying                 | desorption | moisture - 1   | air_temperature
    conditioning           | adsorption | moisture + 2.5 | air_temperature

# Moisture, brought to 20 °C, against relative humidity. Beyond 20 to 90 % the answer is unknown.
- table: ls_curves
  title: {en: Equilibrium curve of LS/T 1202, zh: LS/T 1202 平衡水分曲线}
  source: Fitted to LS/T 1202-2002, table B.1 // 据 LS/T 1202-2002 表 B.1 拟合
  when: grain in (wheat, paddy, milled_rice, maize, soybean) and curves = ls_table and 0 <= curve_temperature <= 35
  inputs: [grain, curve]
  outputs:
    - {name: grain_humidity, unit: "%", label: {en: Equilibrium humidity, zh: 粮食平衡相对湿度}}
  rows: |
    grain       | curve      | grain_humidity | note
    wheat       | desorption | interpolate(round(curve_moisture + 0.087 * above_20, 9), 8.48: 20, 9.82: 30, 11.21: 40, 12.57: 50, 13.93: 60, 15.44: 70, 17.38: 80, 20.54: 90) | wheat, desorption // 小麦解吸曲线
    wheat       | adsorption | interpolate(round(curve_moisture + 0.061 * above_20, 9), 6.50: 20, 7.80: 30, 9.20: 40, 10.67: 50, 12.20: 60, 13.90: 70, 15.85: 80, 20.10: 90) | wheat, adsorption // 小麦吸附曲线
    paddy       | desorption | interpolate(round(curve_moisture + 0.085 * above_20, 9), 8.22: 20, 9.81: 30, 11.21: 40, 12.51: 50, 13.89: 60, 15.35: 70, 16.89: 80, 19.39: 90) | paddy, desorption // 稻谷解吸曲线
    paddy       | adsorption | interpolate(round(curve_moisture + 0.047 * above_20, 9), 6.91: 20, 8.21: 30, 9.43: 40, 10.73: 50, 12.17: 60, 13.61: 70, 15.41: 80, 18.31: 90) | paddy, adsorption // 稻谷吸附曲线
    milled_rice | desorption | interpolate(round(curve_moisture + 0.077 * above_20, 9), 8.79: 20, 10.31: 30, 11.61: 40, 12.94: 50, 14.27: 60, 15.55: 70, 17.23: 80, 19.58: 90) | milled rice, desorption // 大米解吸曲线
    milled_rice | adsorption | interpolate(round(curve_moisture + 0.052 * above_20, 9), 7.73: 20, 9.10: 30, 10.36: 40, 11.61: 50, 12.93: 60, 14.32: 70, 16.03: 80, 18.76: 90) | milled rice, adsorption // 大米吸附曲线
    maize       | desorption | interpolate(round(curve_moisture + 0.076 * above_20, 9), 8.64: 20, 10.02: 30, 11.36: 40, 12.71: 50, 14.04: 60, 15.46: 70, 17.31: 80, 20.16: 90) | maize, desorption // 玉米解吸曲线
    maize       | adsorption | interpolate(round(curve_moisture + 0.051 * above_20, 9), 7.18: 20, 8.32: 30, 9.54: 40, 10.86: 50, 12.37: 60, 13.95: 70, 16.36: 80, 19.85: 90) | maize, adsorption // 玉米吸附曲线
    soybean     | desorption | interpolate(round(curve_moisture + 0.066 * above_20, 9), 5.95: 20, 6.88: 30, 7.87: 40, 9.07: 50, 10.84: 60, 13.02: 70, 16.74: 80, 23.55: 90) | soybean, desorption // 大豆解吸曲线
    soybean     | adsorption | interpolate(round(curve_moisture + 0.044 * above_20, 9), 4.75: 20, 5.75: 30, 6.94: 40, 8.52: 50, 10.34: 60, 12.64: 70, 16.50: 80, 23.52: 90) | soybean, adsorption // 大豆吸附曲线

- table: asabe_curves
  title: {en: Equilibrium equation of ASABE D245, zh: ASABE D245 平衡水分方程}
  source: ASABE D245, as public calculators give it // ASABE D245，转引自公开的计算工具
  unverified: yes
  when: curves != ls_table and 0 <= curve_temperature <= 35
  inputs: [grain, curves]
  outputs: [grain_humidity]
  rows: |
    grain   | curves      | grain_humidity | note
    wheat   | henderson   | 100 - 100 * exp(-2.3007e-5 * (above_20 + 20 + 55.815) * dry_basis ^ 2.2857) | wheat, modified Henderson // 小麦的修正亨德森方程
    maize   | henderson   | 100 - 100 * exp(-8.6541e-5 * (above_20 + 20 + 49.810) * dry_basis ^ 1.8634) | maize, modified Henderson // 玉米的修正亨德森方程
    paddy   | henderson   | 100 - 100 * exp(-1.9187e-5 * (above_20 + 20 + 51.161) * dry_basis ^ 2.4451) | paddy, modified Henderson // 稻谷的修正亨德森方程
    soybean | henderson   | 100 - 100 * exp(-30.5327e-5 * (above_20 + 20 + 134.136) * dry_basis ^ 1.2164) | soybean, modified Henderson // 大豆的修正亨德森方程
    wheat   | chung_pfost | 100 * exp(-610.34 / (above_20 + 20 + 93.213) * exp(-0.15526 * dry_basis)) | wheat, modified Chung-Pfost // 小麦的修正钟－普福斯特方程
    maize   | chung_pfost | 100 * exp(-374.34 / (above_20 + 20 + 31.696) * exp(-0.18662 * dry_basis)) | maize, modified Chung-Pfost // 玉米的修正钟－普福斯特方程

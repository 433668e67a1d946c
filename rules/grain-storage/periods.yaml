- table: temperature_by_moisture
  title: {en: Temperature checks by moisture class, zh: 按水分类别的粮温检测周期}
  source: GB/T 29890-2013, 7.1.1.2
  inputs: [moisture_class, grain_temperature]
  outputs: [{name: days_by_moisture, unit: d, label: {en: Period by moisture, zh: 按水分的周期}}]
  rows: |
    moisture_class | grain_temperature | days_by_moisture
    safe           | <= 15             | 15
    safe           | > 15              | 7
    semi_safe      | <= 15             | 10
    semi_safe      | > 15              | 5
    dangerous      | <= 15             | 5
    dangerous      | > 15              | 1

- table: temperature_by_grade
  title: {en: Temperature checks by pest grade, zh: 按虫粮等级的粮温检测周期}
  source: GB/T 29890-2013, 7.1.1.2
  when: grade in (clean, ordinary)
  inputs: [grade, grain_temperature]
  outputs: [{name: days_by_grade, unit: d, label: {en: Period by grade, zh: 按虫粮等级的周期}}]
  rows: |
    grade    | grain_temperature | days_by_grade
    clean    | <= 15             | 15
    clean    | > 15              | 7
    ordinary | <= 15             | 10
    ordinary | > 15              | 5

# A quarter is taken as 90 days and a month as 30. Of "3 to 5 days", the shorter is given.
- table: moisture_periods
  title: {en: Moisture checks, zh: 水分检测周期}
  source: GB/T 29890-2013, 7.1.3.1
  inputs: [moisture_class]
  outputs: [recommend moisture_check]
  rows: |
    moisture_class | moisture_check
    safe           | 90
    semi_safe      | 30
    dangerous      | 3

- table: pest_periods
  title: {en: Pest checks, zh: 害虫检测周期}
  source: GB/T 29890-2013, 7.1.4.1
  inputs: [grain_temperature]
  outputs: [recommend pest_check]
  rows: |
    grain_temperature | pest_check
    < 15              | 30
    [15..25]          | 15
    > 25              | 7

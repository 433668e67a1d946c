- table: closure_classes
  title: {en: Classes of canopy closure, zh: 郁闭度等级划分}
  source: inventory practice // 调查惯例
  inputs: [canopy_closure]
  outputs: [closure_class]
  rows: |
    canopy_closure | closure_class
    < 0.2          | unclosed
    [0.2..0.4)     | low
    [0.4..0.7)     | medium
    >= 0.7         | high

- table: cover_classes
  title: {en: Classes of shrub cover, zh: 覆盖度等级划分}
  source: inventory practice // 调查惯例
  unverified: yes
  inputs: [shrub_cover]
  outputs: [cover_class]
  rows: |
    shrub_cover | cover_class
    < 30        | scant
    [30..50)    | sparse
    [50..70)    | medium
    >= 70       | dense

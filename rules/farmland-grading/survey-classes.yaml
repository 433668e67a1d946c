# The quality classes of the third national land survey (耕地资源质量分类). The sources do not state the
# inner edges of slope; each class includes its upper end here, as the first one does.

- table: survey_slope_classes
  title: {en: Survey classes of slope, zh: 三调坡度分级}
  source: Third national land survey, as two public programs give it // 第三次国土调查耕地资源质量分类，转引自两个公开程序
  unverified: yes
  inputs: [slope]
  outputs: [{name: slope_survey_class, label: {en: Slope class of the survey, zh: 坡度的三调级别}}]
  rows: |
    slope    | slope_survey_class
    <= 2     | 1
    (2..6]   | 2
    (6..15]  | 3
    (15..25] | 4
    > 25     | 5

- table: survey_depth_classes
  title: {en: Survey classes of soil depth, zh: 三调土层厚度分级}
  source: Third national land survey, as two public programs give it // 第三次国土调查耕地资源质量分类，转引自两个公开程序
  unverified: yes
  inputs: [effective_depth]
  outputs: [{name: depth_survey_class, label: {en: Depth class of the survey, zh: 土层厚度的三调级别}}]
  rows: |
    effective_depth | depth_survey_class
    >= 100          | 1
    [60..100)       | 2
    < 60            | 3

- table: survey_om_classes
  title: {en: Survey classes of organic matter, zh: 三调有机质分级}
  source: Third national land survey, as two public programs give it // 第三次国土调查耕地资源质量分类，转引自两个公开程序
  unverified: yes
  inputs: [organic_matter]
  outputs: [{name: om_survey_class, label: {en: Organic matter class of the survey, zh: 有机质的三调级别}}]
  rows: |
    organic_matter | om_survey_class
    >= 20          | 1
    [10..20)       | 2
    < 10           | 3

- table: survey_ph_classes
  title: {en: Survey classes of pH, zh: 三调酸碱度分级}
  source: Third national land survey, as two public programs give it // 第三次国土调查耕地资源质量分类，转引自两个公开程序
  unverified: yes
  when: ph is known
  inputs: [ph]
  outputs: [adjust survey_ph =]
  rows: |
    ph         | survey_ph
    < 5.5      | "3a"
    [5.5..6.5) | "2a"
    [6.5..7.5) | "10"
    [7.5..8.5) | "2b"
    >= 8.5     | "3b"

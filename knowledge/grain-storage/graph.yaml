format: 1

types:
  pest: {en: pest, zh: 储粮害虫, aliases: [PET]}
  beetle: {en: beetle, zh: 甲虫类, parent: pest}
  weevil: {en: weevil, zh: 象甲类, parent: beetle}
  bean_beetle: {en: bean beetle, zh: 豆象类, parent: beetle}
  bran_beetle: {en: flour or flat grain beetle, zh: 谷盗类, parent: beetle}
  moth: {en: moth, zh: 蛾类, parent: pest}
  mite: {en: mite, zh: 螨类, parent: pest}

  commodity: {en: commodity, zh: 粮油品种, aliases: [CRO]}
  raw_grain: {en: raw grain, zh: 原粮, parent: commodity}
  cereal: {en: cereal, zh: 谷物, parent: raw_grain}
  pulse: {en: pulse, zh: 豆类, parent: raw_grain}
  oilseed: {en: oilseed, zh: 油料, parent: commodity}
  milled_product: {en: milled product, zh: 成品粮, parent: commodity}
  powdered_product: {en: powdered product, zh: 粉类成品粮, parent: milled_product}

  food: {en: kind of food, zh: 食物类别}
  sign: {en: sign, zh: 特征}
  method: {en: method, zh: 防治方法}
  listing: {en: list, zh: 名录}

relations:
  attacks:
    en: attacks
    zh: 为害
    from: pest
    to: commodity
    ends: [pest, host]
    patterns:
      - "{pest}...(为害|危害|蛀食|取食)...{host}"
      - "{host}...(受|被){pest}(的|)(为害|危害|蛀食)"
      - "{pest}...(attacks|attack|infests|infest|feeds on|feed on)...{host}"
  feeds_on: {en: feeds on, zh: 取食, from: pest, to: food}
  shows:
    en: shows
    zh: 表现为
    from: pest
    to: sign
    patterns:
      - "{pest}...(特征是|表现为|可见|造成)...{sign}"
      - "{pest}...(is known by|shows|leaves)...{sign}"
  controlled_by:
    en: is controlled by
    zh: 防治方法为
    from: pest
    to: method
    patterns:
      - "{pest}...(可用|可采用|宜用){method}"
      - "{method}...(防治|杀灭){pest}"
      - "{pest}...(is|are|can be) controlled by {method}"
  listed_as: {en: is listed as, zh: 列为, from: pest, to: listing}
  bears: {en: bears, zh: 耐受, from: commodity, to: method}

# Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.
format: 2
decisions:
  area:
    method: fitted
    scores: {equal: 13.4, water-filling: 13.82, relevance: 13.44, fitted: 13.42, fitted-freely: 15.44}
    weights: {length: 0.83, width: 1.17}
    measures:
      length:
        kind: scale
        knots:
        - [-17.0, -1.0]
        - [1.0, 0.0]
        - [4.0, 0.154]
        - [8.0, 0.323]
        - [10.0, 0.416]
        - [12.0, 0.602]
        - [14.0, 0.729]
        - [16.0, 0.836]
        - [18.0, 0.934]
        - [19.0, 1.0]
        - [37.0, 2.0]
      width:
        kind: scale
        knots:
        - [-17.0, -1.0]
        - [1.0, 0.0]
        - [5.0, 0.177]
        - [8.0, 0.406]
        - [9.0, 0.483]
        - [11.0, 0.611]
        - [14.0, 0.75]
        - [15.0, 0.827]
        - [17.0, 0.918]
        - [19.0, 1.0]
        - [37.0, 2.0]
    voting:
      neighbours: 8
      threshold: 0.36
      sharpness: 27.0
      calibration: []
      interval: {coverage: 0.9, stretch: 1.18, slack: 3.25}
      wide: 0.5
      reliability:
        beats_guess: true
        accuracies: []
      nearest_decides: false
    learned_scores:
      voting:
        neighbours: 8
        threshold: 0.36
        sharpness: 27.0
        calibration: []
        interval: {coverage: 0.9, stretch: 0.0199, slack: 251.0}
        wide: 0.5
        reliability:
          beats_guess: true
          accuracies: []
        nearest_decides: false
      usual_unknown: 0.0
      classes: []
      target_mean: 110.75
      target_deviation: 87.44133747833459
      target_range: [4.0, 304.0]
      inputs:
      - name: width
        importance: 0.585
        mean: 10.825
        deviation: 5.276776951890235
        values: []
        is_numeric: true
        is_angle: false
        marks_unknown: false
      - name: length
        importance: 0.415
        mean: 9.9
        deviation: 5.734980383575867
        values: []
        is_numeric: true
        is_angle: false
        marks_unknown: false
      members:
      - component: mlp
        weight: 0.0
        difference_weight: 1.0
        fits:
        - input_scales: [1.086, 0.906]
          learned:
          - first:
              shape: [3, 33]
              type: f4
              data: Bl15u6Jw7zvdNQ08z5iZOt8XpTvhXPE7jajiO36Qm7rWm7K+VcxuviZy1Dyc2pq8958jvLijJTkFuoO7GZHTviO3jTxENDM8B7avu+P5+z7+QiU7CXbnO/sSx7zsaAY8hyMsPkxqqztgHDq82xIOv7wO+rsfKV28cqQquv/KEjxIOrQ+UMlrOvCsiLpRJmW8I3CzuqTxATx2chU7aGXtOs06SLxe0LK+r2WVPqE+YDwwQzC7qq5oPB6XNrqQcE874w3APqjWrjqzdYW7eN4DuxNlA7/0pJK6io1bvHI/frsg0gw7Q7kkPmkCpjs3DWO7PJYCv9NDpLqa32C8DJeXO7PPtDobdkA64HiquiHbBjtYNqi56GIqOg6XjrzepAw7Cp5FPCNinLyxX84+AEmHvjVuwrtYMSo7LGMpvIL7WbovVp28NVnQPi7wljxyetO7GhTSO3VDEL/EEis6KrwnvCJVHbwwlPO4m78avoSTCbrvAZO7CV0/Px5hkrp8G5O7cPhFvNio0rr+5K89
            second:
              shape: [32, 1]
              type: f4
              data: i2Couwar9zudHgc8GYbNuhiq3zuZ3Sw82N+5uVAmrzyKsPa+53awvlFCHL229Y+8AiUwvNBaqzrzuR+8haEDP+GYbjxoM3I88k77u3oQJb9Sv/M71pKVPECOnrzxIKg7E6FZPsFKuzofJw68Jh95v5K7hru8L5q7q4vpu17YGjw=
          - means:
              shape: [1]
              type: f8
              data: 2zjOLFFFqz8=
            deviations:
              shape: [1]
              type: f8
              data: SpRpT3j/8D8=
        - input_scales: [1.058, 0.938]
          learned:
          - first:
              shape: [3, 33]
              type: f4
              data: qCOJumXz671QePy7S98Hv3ihwz53RIc8uOawOya70Lw0HXw8yNzKvN2C4jtNADe9BFFoO0fA3bvS7gU8SMCvu/M80bvtHz88zRIGPmKr3DyfcSK8AMWEPREspDwyzBW82comvaSHZbuA4Qm/Gvy3PKDEgrx9CF28lyGYPgrSBzwb3gY/9Cyru3Fwsb0gn7U7v1kaP2SwxL5qYgG8ZolcO8oXh7xgcoQ8WrryuhbIFjugbkY85IQCuqw4nDmRGqI7tKAuPLvgpzsSb4O8EKNrvePqI7t7+807swINPUfV1zslQoU8HOn7uyDRXDyxGiG/XsEWPKnAJ7z+JDS7SN4/vl71HLwNiC49njFHumjuND0cld47Bd8RP1s1uL7Pa0087NddO1DnITzcvPI8ed0rvABrDjvykNu8E5LOu/uLLLzkTwu7fq9tPAepAjz6Bra8KLbPPSqOVLwfvf87BrrovOofqLwwPB09ZBb9vPbxd7y8RWA/K7yau+T6KTtJIrK6N1CDPgBN3Doj4IO9
            second:
              shape: [32, 1]
              type: f4
              data: 5OPENy6p7b3pVmK8xm0+P9JFxL5g6xA9qPE6O/UGDr1Vrwo9bhbNvEiNzTtp7E+9sUgaPHhvZrrw10c8NE2OPAhzlrynZRm9YsAZPvovuzx5qMu8HX6cPfvhuz06SBE9SXiDvXKeDDxESoW/EfYAPRlsk7zXoZ28AeO7Psqhrjw=
          - means:
              shape: [1]
              type: f8
              data: J7qklcn+vD8=
            deviations:
              shape: [1]
              type: f8
              data: uakbiZNk7z8=
        - input_scales: [1.034, 0.964]
          learned:
          - first:
              shape: [3, 33]
              type: f4
              data: qvh6O+G2gL7Aakc8W2NuvS60g7yYtVI92lsAv60eUrzHA6681xtYPZ7EjryuhUE7A84RPVBI/L6OKFa8ZgE0PMvu0rwn1nC+agWsPBitu77aFQS9VEC7O23vh7wk9zi8Oy2YvnKboj3cn3K7udxzPHGlFT11txw8ArZnvNwEJLtQXrY+5Y+YvOB6lj4TA5285FTivHPfpryn2Ua8q/0Tv0sR7TvaWsm832GDvNjZADwq8fY8iwsuPdOLIT/SUlU82uyFvC3XnjwuapQ+C8k5vB5Pz752Kce8vYsHvbsro7wdooS8snC3PguthzxrM4M8gS8rPUphrjtNbaU8nBLcOo7bBzsz/DY8aJJ1u/1Ter6qvAI90b6GPHhdVbyiBr47nowtP2+9HrxwV1Y8PFw3vR6VH7uHyQY8oc/ePBw8Pj/QKoC8hhsbvE9yTzyfNHa+GB4CvJBl0z6KQEM8FyEGPWw5TjwOFYM8wS7WPjeWyrw+v6C8/b+BPZJqMLyz4g48q3IvuvlgtbqsjDY9
            second:
              shape: [32, 1]
              type: f4
              data: 1h+3POGhp76VqrE8a0XovJFy2jubhTk97z1yv3rPgrwqpry8x/Q5vS+RibyYvWS9KChMvePrVz/t85q8IF/hO9nNWLy4uqa+nZ99PKBpDr8KJgu9LmsTvD4thbxf3oS7JU/OPpBCoT2zLoW8ywJ7vcSqJjobM5K870wTvDxZJrs=
          - means:
              shape: [1]
              type: f8
              data: jH9Ak0PHxL8=
            deviations:
              shape: [1]
              type: f8
              data: bkLfEX7H7T8=
        - input_scales: [1.082, 0.911]
          learned:
          - first:
              shape: [3, 33]
              type: f4
              data: f8QGP44g6TxTuIw8p+7qvlh4LD0M1ZK8r1aYvkluBD0fl029UnV2vUPNCTwGEMw8pnOou0561Tupaf48KHHfvTT8NLsPp469iUwYPiXBGL38R8S5XdiBPhWVCr1nDRE9fiuAO61NAD9tf3g+UenUu4YLTDz0YRQ7koVBvV9bIr6zIb0+TMcJP92So7wmN2i6Fo0HP50Mgz2IjfC82+uOvqbfpDwFlow9CZYTvTbXHTyg4oU8eAk0O1YxiTv7zCm9gHQvPrlZpTzYB6s9DnETvksEz71CaRe8pByNPkcdgbxEiwA8dH26O4cn9L5U4kU+PO08vAfLiTyzlI86YrZ/vcokhD6wlKO9QLBTv4rU1zuV0Rm8Q/QBPzlUpD3qC408INE5PhLWC7rLVwc9cdAoPVqHZbtQbOk7tsjyvAI6BruE1Yu8tP/RvdmVGbwZvpA9jkX+PaOmbD186Mi7y15pvl+/VDyLE+k7GgPVvJ+9K7/v+xi+GTsiO0yusLue2LO75jDcvSAcQ74K3Yg9
            second:
              shape: [32, 1]
              type: f4
              data: B/GIPw8E/rq8rbA7szsUP54jsr25ZCq6cxGtvtz1Lzt3l5S7iRx8PToiqrrWOM+8Qzc4vepseLwasgo9zMgUvsHf0rwrtts8+2YwPtRHBL0hhok6pYmrPtZd4DudhB67pOsMvSkEOr/OA4E+CUjfOoeKNj3XY5k8QFgWvTQedb4=
          - means:
              shape: [1]
              type: f8
              data: AAAAAAAAAAA=
            deviations:
              shape: [1]
              type: f8
              data: ////////7z8=
training:
  units: {}
  vocabulary: 4053d6310b44
  cases: {at7ja6oggan3: 2db40633bc04fe70, b5ftafz7rzvn: 06d731fe4a0997a1, bi3r4amd7yp6: 7f3f1f1b01c8ed01,
    c7vn6mzz2ehp: a79c9ace59e6d7f2, cx23yjee3ht6: 1f4cfb21138deaf2, cx23yjee3ht6-2: 1f4cfb21138deaf2,
    czjstdssmv64: be7aac9487392722, d4jcj4kqa425: 3eeb8082b8912783, dxrkxwh5ydk2: 7d2878e9ed7546f3, dztokgufnwr4: 4e46cd2d0ca74f33,
    dztokgufnwr4-2: 4e46cd2d0ca74f33, dzxa3nnf4vzs: 9966bc2b5bb05f23, esbwsc5v65by: bc07beaf452b0654,
    esbwsc5v65by-2: bc07beaf452b0654, f2wokxmjbd3g: b36c614b2ea75b55, hr7akshngsjf: 72a64669e4a07e27,
    i2ko6n7hixt3: adcee83fdbe72b48, ieqdnp54samg: 933012e75ed1c088, im7ij7tmyi7v: 0afd1864fe947d88, j3dm7ux7nq5t: 59f60dfde9f60f69,
    jiz5c7nfkx7n: 86feea2b7e2ee519, jn6y7xrnhnm5: 3eb1a76c6ffc79a9, kleu5wvky57s: 197fb8556dda117a, l3rd5shaikjy: 1c254801e5d1c76b,
    mhzsmene7now: 2b39bf2348c964ec, mq7nlulrixia: 7022e88ae8b6fe0c, mrnmv7pyz262: 0d7b59c3ff56362c, n6otvqrcsudy: 7c0e92146159bbdd,
    ntc32kctft3m: 566e659895ad8a6d, o5lijz5vsywj: 54db12af72942fae, o6ahwdcvpl6b: d0f96fa8876383ce, pnmfnhktovhs: d91eae9a8ed2b1af}
  case_count: 40

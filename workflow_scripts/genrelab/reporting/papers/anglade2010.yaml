# What Anglade et al. 2010 print, in per cent. reporting/published.py explains the keys.
citation: Anglade et al. 2010
bibtex: |
  @article{anglade2010,
    author = {Anglade, Am{\'e}lie and Benetos, Emmanouil and Mauch, Matthias and Dixon, Simon},
    title = {Improving music genre classification using automatically induced harmony rules},
    journal = {Journal of New Music Research}, volume = {39}, number = {4}, pages = {349--361},
    year = {2010}, doi = {10.1080/09298215.2010.525654}
  }
main: {idea: adding harmony rules to the SVM, system: svm+harmony, baseline: svm}
protocol: paper
judged_under: nested
corpora:
  gtzan3:
    title: GTZAN
    levels:
      harmony-symbolic: {accuracy: 41.67}
      harmony-synthesised: {accuracy: 44.67}
      svm: {accuracy: 88.66, features: 60}
      svm+harmony: {accuracy: 91.13, features: 50}
      mlp: {accuracy: 87.19, features: 60}
      mlp+harmony: {accuracy: 87.53, features: 60}
      marsyas-svm: {accuracy: 85.66}
      marsyas-mlp: {accuracy: 85.00}
      svm-one-feature: {accuracy: 31.33, features: 1}
      svm70: {accuracy: 82, features: 70, uncertain: true}
    gains:
      - {system: svm+harmony, baseline: svm, gain: 2.47,
         source: Table 6, claim: Harmony improves the SVM}
      - {system: mlp+harmony, baseline: mlp, gain: 0.34,
         source: Table 6, claim: Harmony improves the MLP}
      - {system: svm, baseline: marsyas-svm, gain: 3,
         source: section 4.2, claim: Selected features outperform MARSYAS (SVM)}
      - {system: harmony-synthesised, baseline: harmony-symbolic, gain: 3.00,
         source: Table 5, claim: Rules from audio outperform rules from charts}
      - {system: svm70+harmony, baseline: svm70, gain: 1.66,
         source: section 4.3, claim: Harmony improves the 70-feature SVM}
      - {system: svm70+loudness, baseline: svm70, gain: 0.66,
         source: section 4.3, claim: Loudness improves the 70-feature SVM}
    confusions:
      harmony-symbolic:
        genres: [classical, jazz, pop]
        counts: [[38, 47, 15], [19, 72, 9], [24, 61, 15]]
      harmony-synthesised:
        genres: [classical, jazz, pop]
        counts: [[59, 39, 2], [21, 70, 9], [22, 73, 5]]
      svm:
        genres: [classical, jazz, pop]
        counts: [[97, 3, 0], [8, 91, 1], [3, 19, 78]]
      svm+harmony:
        genres: [classical, jazz, pop]
        counts: [[97, 3, 0], [8, 90, 2], [3, 10, 87]]
    contingency:  # svm+harmony against svm; the p-values follow from the printed counts
      {both_right: 264, only_system: 10, only_baseline: 2, both_wrong: 24,
       mcnemar_p: 0.038574, mcnemar_p_one_sided: 0.019287}
  ismir04:
    title: ISMIR04
    levels:
      harmony-symbolic: {accuracy: 57.49}
      harmony-synthesised: {accuracy: 59.28}
      svm: {accuracy: 93.77, features: 70}
      svm+harmony: {accuracy: 95.30, features: 80}
      mlp: {accuracy: 91.45, features: 90}
      mlp+harmony: {accuracy: 91.49, features: 206}
      marsyas-svm: {accuracy: 91.51}
      marsyas-mlp: {accuracy: 91.96}
      svm-one-feature: {accuracy: 71.36, features: 1}
    gains:
      - {system: svm+harmony, baseline: svm, gain: 1.53,
         source: Table 6, claim: Harmony improves the SVM}
      - {system: mlp+harmony, baseline: mlp, gain: 0.04,
         source: Table 6, claim: Harmony improves the MLP}
      - {system: svm, baseline: marsyas-svm, gain: 4,
         source: section 4.2, claim: Selected features outperform MARSYAS (SVM)}
      - {system: harmony-synthesised, baseline: harmony-symbolic, gain: 1.79,
         source: Table 5, claim: Rules from audio outperform rules from charts}
    confusions:
      harmony-symbolic:
        genres: [classical, jazz/blues, pop/rock]
        counts: [[207, 34, 78], [8, 10, 8], [47, 15, 40]]
      harmony-synthesised:
        genres: [classical, jazz/blues, pop/rock]
        counts: [[233, 61, 25], [9, 16, 1], [27, 59, 16]]
      svm:
        genres: [classical, jazz/blues, pop/rock]
        counts: [[319, 0, 0], [10, 11, 5], [12, 1, 89]]
      svm+harmony:
        genres: [classical, jazz/blues, pop/rock]
        counts: [[317, 0, 2], [6, 17, 3], [7, 3, 92]]
    contingency:  # svm+harmony against svm; the p-values follow from the printed counts
      {both_right: 416, only_system: 10, only_baseline: 3, both_wrong: 18,
       mcnemar_p: 0.092285, mcnemar_p_one_sided: 0.046143}
  charts:
    title: Perez-9, regrouped
    levels:
      harmony-symbolic: {accuracy: 84.8}
      harmony-synthesised: {accuracy: 79.5}
    confusions:
      harmony-symbolic:
        genres: [classical, jazz/blues, pop]
        counts: [[218, 15, 1], [9, 407, 2], [26, 61, 13]]
      harmony-synthesised:
        genres: [classical, jazz/blues, pop]
        counts: [[181, 20, 1], [34, 373, 1], [31, 57, 5]]
  charts3:
    title: Perez-9
    levels:
      harmony-symbolic: {accuracy: 87.7}
      harmony-synthesised: {accuracy: 75.9}
      harmony-symbolic@single-tree: {accuracy: 74, accuracy_high: 80}
      harmony-synthesised@single-tree: {accuracy: 58, accuracy_high: 72}
      svm-all: {accuracy: 95.56, features: 206}
      mlp-all: {accuracy: 95.67, features: 206, uncertain: true}
    gains:
      - {system: harmony-symbolic, baseline: harmony-symbolic@single-tree, gain: 7.7,
         source: section 2.5, claim: A forest outperforms one tree (charts)}
      - {system: harmony-synthesised, baseline: harmony-synthesised@single-tree, gain: 3.9,
         source: section 2.5, claim: A forest outperforms one tree (synthesised)}
lists:
  descriptors:  # Table 3: abbreviation, name and number of values
    - [STE, Short-time energy, 4]
    - [SC, Spectrum centroid, 4]
    - [SRF, Spectrum roll-off frequency, 4]
    - [SS, Spectrum spread, 4]
    - [SF, Spectrum flatness, 16]
    - [MFCC, Mel-frequency cepstral coefficients, 96]
    - [SD, Spectral difference, 4]
    - [BW, Bandwidth, 4]
    - [AC, Autocorrelation, 13]
    - [TC, Temporal centroid, 1]
    - [ZCR, Zero-crossing rate, 4]
    - [PD, Phase deviation, 4]
    - [FF, Fundamental frequency, 4]
    - [PH, Pitch histogram, 4]
    - [RP, Rhythmic periodicity, 4]
    - [TL, Total loudness, 4]
    - [SONE, Specific loudness sensation, 32]
  subset:  # Table 4
    - variance of the first difference of SONE 7
    - variance of BW
    - mean of SD
    - variance of PH
    - mean of MFCC 7
    - variance of MFCC 5
    - mean of SS
    - variance of the first difference of MFCC 9
    - variance of FF
    - variance of the first difference of SONE 1

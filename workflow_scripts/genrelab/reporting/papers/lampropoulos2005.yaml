# What Lampropoulos et al. 2005 print, in per cent. reporting/published.py explains the keys.
citation: Lampropoulos et al. 2005
bibtex: |
  @inproceedings{lampropoulos2005,
    author = {Lampropoulos, Aristomenis S. and Lampropoulou, Paraskevi S. and Tsihrintzis, George A.},
    title = {Musical genre classification enhanced by improved source separation technique},
    booktitle = {Proceedings of the 6th International Conference on Music Information Retrieval},
    year = {2005}, doi = {10.5281/zenodo.1416292}
  }
main: {idea: separating sources by sparse coding, system: csc-mlp10, baseline: mixture-mlp10}
protocol: paper
judged_under: nested
corpora:
  greek:
    title: Greek songs
    levels:
      mixture-nn: {accuracy: 67.6}
      mixture-mlp4: {accuracy: 73.2}
      mixture-mlp10: {accuracy: 73.9}
      csc-nn: {accuracy: 68.2}
      csc-mlp4: {accuracy: 74.2}
      csc-mlp10: {accuracy: 75.1}
      csc3-nn: {accuracy: 69.2}
      csc3-mlp4: {accuracy: 75.8}
      csc3-mlp10: {accuracy: 75.9}
    gains:
      - {system: csc-nn, baseline: mixture-nn, gain: 0.6,
         source: Table 1, claim: Separation outperforms the mixture (NN)}
      - {system: csc-mlp4, baseline: mixture-mlp4, gain: 1.0,
         source: Table 1, claim: Separation outperforms the mixture (MLP 4)}
      - {system: csc-mlp10, baseline: mixture-mlp10, gain: 1.2,
         source: Table 1, claim: Separation outperforms the mixture (MLP 10)}
      - {system: csc3-nn, baseline: csc-nn, gain: 1.0,
         source: Table 2, claim: Three segments outperform the full track (NN)}
      - {system: csc3-mlp4, baseline: csc-mlp4, gain: 1.6,
         source: Table 2, claim: Three segments outperform the full track (MLP 4)}
      - {system: csc3-mlp10, baseline: csc-mlp10, gain: 0.8,
         source: Table 2, claim: Three segments outperform the full track (MLP 10)}
      - {system: csc3-nn, baseline: mixture-nn, gain: 1.6,
         source: Tables 1 and 2, claim: Three segments outperform the mixture (NN)}
      - {system: csc3-mlp4, baseline: mixture-mlp4, gain: 2.6,
         source: Tables 1 and 2, claim: Three segments outperform the mixture (MLP 4)}
      - {system: csc3-mlp10, baseline: mixture-mlp10, gain: 2.0,
         source: Tables 1 and 2, claim: Three segments outperform the mixture (MLP 10)}
    confusions:
      mixture-mlp4:
        genres: [Rebetico, Dimotiko, Laiko, Entechno]
        counts: [[304, 9, 73, 10], [20, 67, 18, 1], [88, 6, 307, 13], [17, 2, 24, 90]]
      csc-mlp4:
        genres: [Rebetico, Dimotiko, Laiko, Entechno]
        counts: [[325, 8, 57, 6], [32, 62, 10, 2], [101, 9, 296, 8], [25, 0, 13, 95]]
      csc3-mlp4:
        genres: [Rebetico, Dimotiko, Laiko, Entechno]
        counts: [[299, 8, 80, 9], [22, 67, 15, 2], [67, 7, 330, 10], [19, 0, 15, 99]]
        reconstructed: true  # a cell each of Dimotiko and Laiko

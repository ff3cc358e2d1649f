# To rerun: genrelab run sensitivity --cores 8 --configfile config.yaml
seed: 0
transcription:
  method: dbn
  edition: 2
  change_cost: 30.0
  window: hamming
  silence_db: -67.0
  noise_crest: 6.0
  standardisation_bins: 19
  partial_decay: 0.7
  preferred_tempo: 120.0
  beat_inertia: 0.9
  beat_tightness: 4.0
  chord_change: [0.5, 0.1, 0.4, 0.1]
  metre_slip: 0.05
  key_change: 0.02
  key_tolerance: 4.0
  tonic_bonus: 1.5
  treble_variance: 0.2
  bass_variance: 0.1
transcriber: null
forest: {trees: 30, min_leaf: 5, query_sampling: 0.25, bootstrap: true, degrees: chromatic, average_gain_guard: true}
features: {rolloff_share: 0.85, flatness_octaves: 1.0, first_mfcc: 0, periodicity_seconds: 12.0, pitch_frame: 1024,
  enhancement_factor: 2, marsyas_spread: std}
separation:
  sources: 3
  event_frames: 10
  sparseness: 0.05
  part_fraction: 0.15
  first_onsets: attacks
  optimiser: alternating
  max_iterations: 500
  tolerance: 0.0001
  resynthesis: magnitudes
  band_edges: [250.0, 2000.0]
  median_width: 31
embedding:
  model: openai/whisper-tiny
  revision: main
  layers: [-1]
  pooling: [mean]
  edition: 2
selection:
  sizes: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
  node_limit: 500
  ridge: 1.0e-06
  between: unweighted
classifiers:
  mlp: {hidden: null, rate: 0.3, momentum: 0.1, epochs: 500}
  mlp10: {hidden: 10, rate: 0.3, momentum: 0.2, epochs: 500}
  mlp4: {hidden: 4, rate: 0.3, momentum: 0.2, epochs: 500}
  svm: {degree: 2, offset: 1.0, cost: 1.0, tolerance: 0.001}
training: {max_pieces: 10000, max_inner_pieces: 2000}
fusion: {harmony: integer, cross_fitting_folds: 5, sources: concatenate}
combination:
  ridges: [0.1, 0.03, 0.3]
  weights: [0.0, 3.0]
  first_weights: {musicnn: 3.0, musicnn-wideband: 3.0, effnet: 10.0}
  landmarks: 2000
  altered_pieces: 150
folds:
  harmony: {folds: 5, repeats: 5, inner_folds: 3}
  separation: {folds: 10, repeats: 5, inner_folds: 3}
skip: []
collection: null
collections: {}
genres_from: null
charts: null
admission: {min_pieces: 5, max_rejected: 0.3, max_rejected_in_genre: 0.5}
corpus:
  counts: {baroque: 56, classical: 50, romantic: 129, prebop: 178, bop: 94, bossanova: 66, blues: 84,
    pop: 100, celtic: 99}
synthesis: {renderer: midirenderer, soundfont: null, note_bank: true}
demo: {charts_per_subgenre: 12, min_chart_bars: 12, max_chart_bars: 16, artists_per_genre: 5, clips_per_genre: 20,
  clip_seconds: 8.0, classical_pieces: 20, jazz_pieces: 10, pop_pieces: 12, min_piece_seconds: 15.0, max_piece_seconds: 30.0}
extensions:
  corpora: {}
  features: {}
  classifiers: {}
  protocols: {}
datasets:
  gtzan3:
    source: gtzan
    train: null
    test: null
    genres:
      classical: [classical]
      jazz: [jazz]
      pop: [pop]
    charts: charts
    role: gtzan3
    stand_in: false
    repeats: null
    note: GTZAN's classical, jazz and pop clips.
  charts:
    source: charts
    train: null
    test: null
    genres:
      classical: [baroque, classical, romantic]
      jazz/blues: [prebop, bop, bossanova, blues, jazz]
      pop: [pop]
    charts: null
    role: charts
    stand_in: false
    repeats: null
    note: Public charts stand in for Perez-9-genres. Each genre comes from a different corpus with its
      own notation conventions, which inflates accuracy.
  gtzan4:
    source: gtzan
    train: null
    test: null
    genres:
      blues: [blues]
      country: [country]
      reggae: [reggae]
      rock: [rock]
    charts: null
    role: gtzan4
    stand_in: true
    repeats: null
    note: Four GTZAN genres in 30 s clips stand in for a private corpus of whole Greek songs.
systems:
  svm:
    about: The SVM on descriptors selected from the 206.
    features: descriptors
    select: true
    classifier: svm
    against: [marsyas-svm]
  svm+harmony:
    about: The SVM on selected descriptors and the forest's vote.
    like: svm
    harmony: synthesised
    against: [svm]
  marsyas-svm: {features: marsyas-means, classifier: svm, about: The SVM on the 33 MARSYAS means.}
  mixture-nn: {about: 'Nearest neighbour on the 30 MARSYAS features, without separation.', family: separation,
    features: marsyas, classifier: nn}
  mixture-mlp10: {about: An MLP with 10 hidden units on the mixture., like: mixture-nn, classifier: mlp10}
  csc-mlp10:
    about: An MLP with 10 hidden units on sources separated from the whole track.
    like: mixture-mlp10
    features: csc
    against: [mixture-mlp10, bands-mlp10, hpss-mlp10]
  csc3-mlp10:
    about: An MLP with 10 hidden units on sources separated from three segments.
    like: csc-mlp10
    features: csc3
    against: [csc-mlp10, mixture-mlp10]
  bands-mlp10:
    about: An MLP with 10 hidden units on the features of three fixed frequency bands.
    like: mixture-mlp10
    features: bands
    against: [mixture-mlp10]
  hpss-mlp10:
    about: An MLP with 10 hidden units on the features of the harmonic and the percussive source.
    like: mixture-mlp10
    features: hpss
    against: [mixture-mlp10]
variants:
  diatonic:
    forest: {degrees: diatonic}
  one-hot:
    fusion: {harmony: one-hot}
  sparseness-low:
    separation: {sparseness: 0.01}
  sparseness-high:
    separation: {sparseness: 0.25}
  events-short:
    separation: {event_frames: 5}
  events-long:
    separation: {event_frames: 20}
  two-sources:
    separation: {sources: 2}
  ratio-masks:
    separation: {resynthesis: masks}
  parts-long:
    separation: {part_fraction: 0.25}
  with-mixture:
    fusion: {sources: with-mixture}
  sources-averaged:
    fusion: {sources: average}
  sources-voting:
    fusion: {sources: vote}
studies:
  sensitivity:
    datasets: [gtzan3]
    systems: [svm, svm+harmony, svm+harmony@diatonic, svm+harmony@one-hot]
    protocols: [nested]
    title: The choices that the papers leave open, one at a time
    warnings: []
    papers: []
    headline: null
    model: null
    copied_to: null
    developed_on: []
    robustness:
      systems: []
      pieces: 50
    also:
    - datasets: [gtzan4]
      systems: [mixture-mlp10, csc-mlp10, csc3-mlp10, csc3-mlp10@parts-long, csc-mlp10@sparseness-low,
        csc-mlp10@sparseness-high, csc-mlp10@events-short, csc-mlp10@events-long, csc-mlp10@two-sources,
        csc-mlp10@with-mixture, csc-mlp10@sources-averaged, csc-mlp10@sources-voting, csc-mlp10@ratio-masks]
      protocols: [nested]

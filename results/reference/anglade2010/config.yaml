# To rerun: genrelab run anglade2010 --cores 8 --configfile config.yaml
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
skip: [ismir04]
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
  ismir04:
    source: ismir04
    train: null
    test: null
    genres:
      classical: [classical]
      jazz/blues: [jazz_blues]
      pop/rock: [rock_pop]
    charts: charts
    role: ismir04
    stand_in: false
    repeats: null
    note: Three classes of the ISMIR 2004 development set.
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
  charts3:
    source: charts
    train: null
    test: null
    genres:
      classical: [baroque, classical, romantic]
      jazz: [prebop, bop, bossanova, jazz]
      popular: [pop, blues, celtic]
    charts: null
    role: charts3
    stand_in: false
    repeats: null
    note: Public charts stand in for Perez-9-genres. Each genre comes from a different corpus with its
      own notation conventions, which inflates accuracy.
systems:
  harmony-symbolic: {about: 'The harmony forest, trained on chord charts.', harmony: symbolic}
  harmony-synthesised:
    about: The harmony forest, trained on transcriptions of synthesised charts.
    like: harmony-symbolic
    harmony: synthesised
    against: [harmony-symbolic]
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
  mlp:
    about: The MLP on descriptors selected from the 206.
    features: descriptors
    select: true
    classifier: mlp
    against: [marsyas-mlp]
  mlp+harmony:
    about: The MLP on selected descriptors and the forest's vote.
    like: mlp
    harmony: synthesised
    against: [mlp]
  marsyas-svm: {features: marsyas-means, classifier: svm, about: The SVM on the 33 MARSYAS means.}
  marsyas-mlp: {features: marsyas-means, classifier: mlp, about: The MLP on the 33 MARSYAS means.}
  svm-all: {features: descriptors, classifier: svm, about: The SVM on all 206 descriptors.}
  mlp-all: {features: descriptors, classifier: mlp, about: The MLP on all 206 descriptors.}
  svm-one-feature:
    about: The SVM on the mean of the fifth MFCC alone.
    features: descriptors
    columns: [mfcc5_mean]
    classifier: svm
  svm70:
    about: The SVM on 70 selected descriptors.
    features: descriptors
    select: [70]
    classifier: svm
  svm70+loudness:
    about: The SVM on 70 selected descriptors and total loudness.
    like: svm70
    columns: [tl_mean]
    against: [svm70]
  svm70+harmony:
    about: The SVM on 70 selected descriptors and the forest's vote.
    like: svm70
    harmony: synthesised
    against: [svm70]
  marsyas-svm+harmony:
    about: The SVM on the 33 MARSYAS means and the forest's vote.
    like: marsyas-svm
    harmony: synthesised
    against: [marsyas-svm]
  svm-listed:
    about: The SVM on the ten descriptors that the paper lists in its Table 4.
    features: descriptors
    columns: [sone7_delta_var, bw_var, sd_mean, ph_var, mfcc7_mean, mfcc5_var, ss_mean, mfcc9_delta_var,
      ff_var, sone1_delta_var]
    classifier: svm
  svm-listed+harmony:
    about: The SVM on the paper's ten descriptors and the forest's vote.
    like: svm-listed
    harmony: synthesised
    against: [svm-listed]
  svm+simulated-vote:
    about: The baseline with a simulated vote that is 80% accurate.
    like: svm
    simulated_vote: 0.8
    against: [svm]
  marsyas-svm+simulated-vote:
    about: The baseline with a simulated vote that is 80% accurate.
    like: marsyas-svm
    simulated_vote: 0.8
    against: [marsyas-svm]
  svm-listed+simulated-vote:
    about: The baseline with a simulated vote that is 80% accurate.
    like: svm-listed
    simulated_vote: 0.8
    against: [svm-listed]
  svm-shuffled-labels: {about: The SVM with randomly permuted labels. Accuracy above chance indicates
      optimistic bias., like: svm, shuffle: labels}
  svm+shuffled-harmony:
    about: The SVM on selected descriptors and the forest's vote for a different track.
    like: svm+harmony
    shuffle: harmony
    against: [svm]
  confounds: {about: 'A random forest on duration, loudness and codec alone.', features: confounds, classifier: trees,
    control: true}
  length-only: {like: confounds, about: A random forest on the length of a chart alone.}
variants:
  single-tree:
    forest: {trees: 1, bootstrap: false, query_sampling: 1}
studies:
  anglade2010:
    datasets: [gtzan3, ismir04]
    systems: [svm, svm+harmony, mlp, mlp+harmony, marsyas-svm, marsyas-mlp, harmony-symbolic, harmony-synthesised]
    protocols: [paper, nested, artist]
    title: 'Anglade et al. 2010: harmony rules fused with audio descriptors'
    warnings: []
    papers: [anglade2010]
    headline: null
    model: null
    copied_to: null
    developed_on: []
    robustness:
      systems: []
      pieces: 50
    also:
    - datasets: [gtzan3]
      systems: [svm, svm+harmony, mlp, mlp+harmony, marsyas-svm, marsyas-mlp, harmony-symbolic, harmony-synthesised]
      protocols: [filtered]
    - datasets: [gtzan3, ismir04]
      systems: [svm-one-feature, svm70, svm70+loudness, svm70+harmony]
      protocols: [paper, nested]
    - datasets: [gtzan3, ismir04]
      systems: [marsyas-svm+harmony, svm-listed, svm-listed+harmony, svm+simulated-vote, marsyas-svm+simulated-vote,
        svm-listed+simulated-vote]
      protocols: [nested, artist]
    - datasets: [gtzan3, ismir04]
      systems: [svm-shuffled-labels, svm+shuffled-harmony, confounds]
      protocols: [paper, nested]
    - datasets: [charts, charts3]
      systems: [harmony-symbolic, harmony-synthesised, length-only, harmony-symbolic@single-tree, harmony-synthesised@single-tree]
      protocols: [paper, nested, artist]
    - datasets: [charts3]
      systems: [svm-all, mlp-all]
      protocols: [paper, nested]

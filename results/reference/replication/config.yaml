# To rerun: genrelab run replication --cores 8 --configfile config.yaml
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
  emotify:
    source: emotify
    train: null
    test: null
    genres: null
    charts: null
    role: gtzan3
    stand_in: false
    repeats: {separation: 2}
    note: Emotify's 60 s clips, which neither paper used. The forest is trained on their own chords.
  emotify2:
    source: emotify
    train: null
    test: null
    genres:
      classical: [classical]
      pop: [pop]
    charts: charts2
    role: gtzan3
    stand_in: false
    repeats: null
    note: The two genres of Emotify that have charts, on which the forest is trained.
  charts2:
    source: charts
    train: null
    test: null
    genres:
      classical: [baroque, classical, romantic]
      pop: [pop]
    charts: null
    role: null
    stand_in: false
    repeats: null
    note: The classical and pop charts.
  gtzan-shared:
    source: gtzan
    train: null
    test: null
    genres:
      classical: [classical]
      pop: [pop]
      rock: [rock]
    charts: null
    role: null
    stand_in: false
    repeats: null
    note: GTZAN's classical, pop and rock clips.
  emotify-shared:
    source: emotify
    train: null
    test: null
    genres:
      classical: [classical]
      pop: [pop]
      rock: [rock]
    charts: null
    role: null
    stand_in: false
    repeats: null
    note: Emotify's classical, pop and rock clips.
  gtzan-to-emotify: {source: gtzan-to-emotify, train: gtzan-shared, test: emotify-shared, genres: null,
    charts: null, role: null, stand_in: false, repeats: null, note: ''}
  emotify-to-gtzan: {source: emotify-to-gtzan, train: emotify-shared, test: gtzan-shared, genres: null,
    charts: null, role: null, stand_in: false, repeats: null, note: ''}
  ireal: {source: ireal, train: null, test: null, genres: null, charts: null, role: null, stand_in: false,
    repeats: null, note: 'Six iReal Pro playlists. All genres share one notation, and two thirds are jazz.'}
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
  svm+simulated-vote:
    about: The baseline with a simulated vote that is 80% accurate.
    like: svm
    simulated_vote: 0.8
    against: [svm]
  svm-shuffled-labels: {about: The SVM with randomly permuted labels. Accuracy above chance indicates
      optimistic bias., like: svm, shuffle: labels}
  confounds: {about: 'A random forest on duration, loudness and codec alone.', features: confounds, classifier: trees,
    control: true}
  length-only: {like: confounds, about: A random forest on the length of a chart alone.}
  combined:
    about: Harmony, descriptors and separated sources in one calibrated classifier.
    parts: [chords, tonality, profile, hpss-profile]
    against: [svm, svm+harmony, librosa-stock, librosa-richer, librosa-stock-svm, librosa-richer-svm,
      without-harmony, without-descriptors, without-sources]
  without-harmony:
    about: '`combined` without chords and tonality.'
    like: combined
    without: [chords, tonality]
  without-descriptors:
    about: '`combined` without the descriptors of the mixture.'
    like: combined
    without: [profile]
  without-sources:
    about: '`combined` without the separated sources.'
    like: combined
    without: [hpss-profile]
  harmony-bayes: {ngrams: 1, about: 'Naive Bayes on chords, after Perez-Sancho et al.'}
  harmony-2gram: {ngrams: 2, about: 'A bigram model of chords, after Perez-Sancho et al.'}
  harmony-3gram: {ngrams: 3, about: 'A trigram model of chords, after Perez-Sancho et al.'}
  librosa-stock:
    about: 74 librosa statistics in the classifier of `combined`.
    parts: [librosa-stock]
    plain: true
  librosa-richer:
    about: 330 librosa statistics in the classifier of `combined`.
    parts: [librosa-richer]
    plain: true
  librosa-stock-svm: {about: 74 librosa statistics in an untuned RBF SVM., features: librosa-stock, classifier: rbf}
  librosa-richer-svm: {about: 330 librosa statistics in an untuned RBF SVM., features: librosa-richer,
    classifier: rbf}
  harmony-own: {about: 'The harmony forest, trained within each fold on the data set''s own transcriptions.',
    harmony: own}
  mixture-nn: {about: 'Nearest neighbour on the 30 MARSYAS features, without separation.', family: separation,
    features: marsyas, classifier: nn}
  mixture-mlp4: {about: An MLP with 4 hidden units on the mixture., like: mixture-nn, classifier: mlp4}
  mixture-mlp10: {about: An MLP with 10 hidden units on the mixture., like: mixture-nn, classifier: mlp10}
  csc-nn:
    about: Nearest neighbour on the features of sources separated from the whole track.
    like: mixture-nn
    features: csc
    against: [mixture-nn]
  csc-mlp4:
    about: An MLP with 4 hidden units on sources separated from the whole track.
    like: mixture-mlp4
    features: csc
    against: [mixture-mlp4]
  csc-mlp10:
    about: An MLP with 10 hidden units on sources separated from the whole track.
    like: mixture-mlp10
    features: csc
    against: [mixture-mlp10, bands-mlp10, hpss-mlp10]
  csc3-nn:
    about: Nearest neighbour on the features of sources separated from three segments.
    like: csc-nn
    features: csc3
    against: [csc-nn, mixture-nn]
  csc3-mlp4:
    about: An MLP with 4 hidden units on sources separated from three segments.
    like: csc-mlp4
    features: csc3
    against: [csc-mlp4, mixture-mlp4]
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
  combined+pretrained:
    about: '`combined` and musicnn, whose pretraining data may overlap with the test data.'
    like: combined
    parts: [chords, tonality, profile, hpss-profile, musicnn-wideband]
    against: [combined, musicnn]
  combined+effnet:
    about: '`combined` and Discogs-EffNet, whose pretraining data may overlap with the test data.'
    like: combined
    parts: [chords, tonality, profile, hpss-profile, effnet]
    against: [combined, effnet]
  effnet:
    about: The outputs of Discogs-EffNet, whose pretraining data may overlap with the test data.
    like: combined
    parts: [effnet]
    against: []
  musicnn:
    about: The embedding and tags of musicnn, whose pretraining data may overlap with the test data.
    like: combined
    parts: [musicnn]
    against: []
variants: {}
studies:
  replication:
    datasets: [emotify]
    systems: [svm, svm+harmony, mlp, mlp+harmony, marsyas-svm, marsyas-mlp, harmony-own, svm70, svm70+loudness,
      svm70+harmony, svm+simulated-vote, mixture-nn, mixture-mlp4, mixture-mlp10, csc-nn, csc-mlp4, csc-mlp10,
      csc3-nn, csc3-mlp4, csc3-mlp10, bands-mlp10, hpss-mlp10, svm-shuffled-labels, confounds, combined,
      combined+pretrained, effnet, combined+effnet]
    protocols: [artist]
    title: The papers' questions on other corpora, and across corpora
    warnings: ['The networks'' pretraining data may overlap with the test data, and probably includes
        many of GTZAN''s artists.']
    papers: [anglade2010, lampropoulos2005]
    headline: artist
    model: null
    copied_to: null
    developed_on: [gtzan-shared]
    robustness:
      systems: []
      pieces: 50
    also:
    - datasets: [emotify2]
      systems: [harmony-symbolic, harmony-synthesised, svm, svm+harmony, mlp, mlp+harmony, svm+simulated-vote]
      protocols: [artist]
    - datasets: [gtzan-to-emotify, emotify-to-gtzan]
      systems: [svm, combined, combined+pretrained, effnet, combined+effnet]
      protocols: [split]
    - datasets: [gtzan-shared, emotify-shared]
      systems: [svm, combined, combined+pretrained, effnet, combined+effnet]
      protocols: [artist]
    - datasets: [ireal]
      systems: [harmony-symbolic, harmony-bayes, harmony-2gram, harmony-3gram, length-only]
      protocols: [artist]

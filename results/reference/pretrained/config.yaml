# To rerun: genrelab run pretrained --cores 8 --configfile config.yaml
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
  gtzan: {source: gtzan, train: null, test: null, genres: null, charts: null, role: null, stand_in: false,
    repeats: null, note: All ten genres of GTZAN.}
systems:
  harmony-symbolic: {about: 'The harmony forest, trained on chord charts.', harmony: symbolic}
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
  musicnn+harmony:
    about: '`musicnn` with chords and tonality.'
    like: musicnn
    parts: [musicnn, chords, tonality]
    against: [musicnn]
  musicnn+sources:
    about: '`musicnn` with the separated sources.'
    like: musicnn
    parts: [musicnn, hpss-profile]
    against: [musicnn, musicnn+mixture]
  musicnn+mixture:
    about: '`musicnn` with the corresponding descriptors of the mixture, as a control for separation.'
    like: musicnn
    parts: [musicnn, profile]
    against: [musicnn]
  harmony-transfer:
    about: A classifier of chord features, trained on charts alone and applied to chord-net's transcriptions.
    transfer: true
    against: [harmony-symbolic]
  svm+symbolic-harmony:
    about: The SVM and the vote of a forest trained on written charts.
    like: svm+harmony
    harmony: symbolic
    against: [svm]
variants:
  fitted:
    transcription: {method: fitted}
  deep:
    transcription: {method: deep}
studies:
  pretrained:
    datasets: [gtzan]
    systems: [combined+pretrained, combined, musicnn, musicnn+harmony, musicnn+sources, musicnn+mixture,
      combined+effnet, effnet]
    protocols: [filtered, artist]
    title: Harmony and separation compared with pretrained networks
    warnings: ['The networks'' pretraining data may overlap with the test data. musicnn was trained on
        genre tags from the Million Song Dataset, which probably includes many of GTZAN''s artists, so
        not even `filtered` removes the overlap. Discogs-EffNet''s training tracks probably include them
        too.']
    papers: []
    headline: filtered
    model: null
    copied_to: null
    developed_on: [gtzan, gtzan3]
    robustness:
      systems: [combined+pretrained, combined+effnet, effnet]
      pieces: 200
    also:
    - datasets: [gtzan3]
      systems: [harmony-transfer, harmony-transfer@fitted, harmony-symbolic, harmony-symbolic@deep, svm,
        svm+symbolic-harmony, svm+symbolic-harmony@deep]
      protocols: [filtered, nested]

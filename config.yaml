# yaml-language-server: $schema=schemas/config.schema.json

# This file lists every setting at its default. To override some, put only those in your own file
# and pass --configfile FILE, or use --config 'forest={trees: 100}'. See docs/configuration.md.
# Data sets, systems, variants and studies are defined in studies/ and overridden in the same way.

# ---- Input data. Relative paths start at the working directory.

# This read-only directory of unpacked downloads is searched before anything is downloaded.
# If it is null, the environment variable GENRELAB_MIRROR is used.
mirror: null
# Your recordings can be a tagged library, one directory per genre, or a spreadsheet.
collection: null
# Each additional collection defines a study: NAME: PATH, or NAME: {train: NAME, test: NAME}.
collections: {}
# Genre labels come from `folders` (directory names) or `tags`. Null detects which, and fails if
# that is ambiguous.
genres_from: null
# This is your corpus of chord charts, such as Perez-9-genres. Null builds the stand-in corpus.
charts: null
# These data sets are excluded, and their results are reported as "not run".
skip: []

# The seed of each track and fold is derived from this random seed.
seed: 0

# Each stage is split into this many jobs: one number, or a number per corpus. Results do not depend
# on it. The defaults are gtzan 5 and ismir04 4 per genre, charts 12, collection 16 and demo 1.
shards: {}
# For systems with preprocessing, such as `combined`, one job extracts all these feature sets, so
# that each recording is decoded once. Results do not depend on it.
heard_together: [chords, tonality, profile, hpss-profile]

# These thresholds filter each data set.
admission:
  # A genre with fewer usable tracks is excluded.
  min_pieces: 5
  # The run fails if a larger fraction of the files of a data set, or of one genre, is rejected.
  max_rejected: 0.3
  max_rejected_in_genre: 0.5

download:
  # A download fails after this many consecutive retries without progress (five minutes of backoff).
  retries: 6
  # A request times out after this many seconds without a response.
  timeout: 60
  # An archive that unpacks to more gigabytes is rejected.
  max_unpacked_gb: 32
  # These URLs replace the built-in URLs of a download. See docs/data.md.
  urls: {}

# ---- The chart corpus and its synthesised audio

corpus:
  # At most this many stand-in charts are sampled per subgenre, as in Perez-9-genres.
  counts: {baroque: 56, classical: 50, romantic: 129, prebop: 178, bop: 94, bossanova: 66,
           blues: 84, pop: 100, celtic: 99}

synthesis:
  # MIDI is rendered by `midirenderer`, or by `fluidsynth` if that program is installed.
  renderer: midirenderer
  # This is a General MIDI .sf2 file. Null selects pretty_midi's TimGM6mb.
  soundfont: null
  # Render each distinct note once and mix the cached notes (midirenderer only).
  note_bank: true

# These settings determine how much music the demo generates.
demo:
  # Pop gets twice this number of charts.
  charts_per_subgenre: 12
  min_chart_bars: 12
  max_chart_bars: 16
  artists_per_genre: 5
  # The corpus demo-clips substitutes for GTZAN.
  clips_per_genre: 20
  clip_seconds: 8
  # The corpus demo-pieces substitutes for ISMIR04, with these track counts and durations.
  classical_pieces: 20
  jazz_pieces: 10
  pop_pieces: 12
  min_piece_seconds: 15
  max_piece_seconds: 30

# ---- Methods. docs/departures.md lists the settings that the papers leave unspecified.

transcription:
  # Choose dbn (the paper's method), fitted or deep; vamp-nnls and chordino require Vamp plugins.
  method: dbn
  # This is the version of the parameters of `fitted`. Models stored in format 1 use version 1.
  edition: 2
  # `deep` applies this penalty to each chord change. Lower values give more and shorter chords.
  change_cost: 30
  # Chroma frames use this window function. `hann` reproduces the NNLS Chroma plugin exactly.
  window: hamming
  # A frame has no chord if its strongest partial is below this level in dB.
  silence_db: -67
  # A frame also has no chord if its spectral peak is less than this multiple of the mean.
  noise_crest: 6
  # The running mean and standard deviation span this odd number of bins (three per semitone).
  standardisation_bins: 19
  # Each partial of a note template has this fraction of the amplitude of the last (0.5 to 0.9).
  partial_decay: 0.7
  # The tempo prior peaks at this value in BPM.
  preferred_tempo: 120
  # The beat tracker gives this weight to earlier beats, relative to the current onset strength.
  beat_inertia: 0.9
  # Higher values keep the inter-beat intervals closer to the estimated tempo.
  beat_tightness: 4
  # The chord changes with these probabilities on the four beats of a bar.
  chord_change: [0.5, 0.1, 0.4, 0.1]
  # A metric position is repeated or skipped with this probability.
  metre_slip: 0.05
  # The key changes with this probability on each beat.
  key_change: 0.02
  # The rating of a chord in a key is 1 / (key_tolerance + the number of its non-scale notes).
  key_tolerance: 4
  # The rating of tonic chords is multiplied by this factor, which distinguishes relative keys.
  tonic_bonus: 1.5
  # These are the emission variances of treble chroma given the chord, and of bass chroma given
  # the bass note.
  treble_variance: 0.2
  bass_variance: 0.1

# The random forest of harmony rules. See docs/harmony-rules.md.
forest:
  trees: 30
  # Each side of a split must have at least this many training samples.
  min_leaf: 5
  # A node considers each refinement of its query with this probability.
  query_sampling: 0.25
  # Grow each tree on a sample drawn with replacement.
  bootstrap: true
  # Degrees are `chromatic` (semitones above the tonic) or `diatonic` (steps of the mode's scale).
  degrees: chromatic
  # As in C4.5, only splits with at least the average information gain are candidates.
  average_gain_guard: true

features:
  # This fraction of the spectral magnitude lies below the roll-off frequency.
  rolloff_share: 0.85
  # Each of the four spectral flatness bands above 250 Hz is this many octaves wide (MPEG-7: 0.25).
  flatness_octaves: 1.0
  # 0 keeps the zeroth (energy) MFCC in the sets of 206 and 33 features, and 1 drops it.
  first_mfcc: 0
  # Rhythmic periodicity is measured in windows of this many seconds.
  periodicity_seconds: 12.0
  # Multipitch estimation uses frames of 512, 1024 or 2048 samples.
  pitch_frame: 1024
  # The enhanced autocorrelation removes multiples of a period up to this factor. 1 disables it.
  enhancement_factor: 2
  # The 30 MARSYAS features summarise frames by the mean and by `std` or `var`.
  marsyas_spread: std

separation:
  # This many sources are estimated (2 to 8). The paper uses two or three.
  sources: 3
  # The event spectrogram of a source has this many frames, with a hop of 20 ms (1 to 32).
  event_frames: 10
  # The sparsity penalty on the onsets has this weight relative to the reconstruction error.
  sparseness: 0.05
  # Each of the three segments of csc3 covers this fraction of the track. The paper's figure can
  # also be read as 0.25.
  part_fraction: 0.15
  # Onsets are initialised from `attacks` (increases in band energy) or the paper's `noise`.
  first_onsets: attacks
  # Use `alternating` least squares with momentum, or the paper's slower `gradient` descent.
  optimiser: alternating
  # Resynthesise from the modelled `magnitudes` as in the paper, or with ratio `masks`, so that
  # the sources sum to the mixture.
  resynthesis: magnitudes
  # The results report how many tracks reach this iteration limit.
  max_iterations: 500
  # Optimisation stops when ten iterations reduce the cost by less than this fraction.
  tolerance: 0.0001
  # The control `bands` splits the spectrum at these frequencies in Hz.
  band_edges: [250, 2000]
  # The median filters of the control `hpss` span this odd number of frames and bins.
  median_width: 31

# These settings define the feature set `embedding`. See docs/pretrained.md.
embedding:
  # The model is a name on the Hugging Face Hub or a local directory.
  model: openai/whisper-tiny
  revision: main
  # Layer 0 is the input of the first block, and -1 is the output of the last.
  layers: [-1]
  # Frames are pooled over time by any of mean, std and max.
  pooling: [mean]
  # This is the version of the feature definition. Version 1 pads windows, and models stored in
  # format 2 use it.
  edition: 2

selection:
  # Feature selection tries these subset sizes and the full set.
  sizes: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
  # Branch and bound visits at most this many nodes per size.
  node_limit: 500
  # This value is added to the diagonal of the within-class scatter matrix.
  ridge: 0.000001
  # The between-class scatter is `unweighted`, or `weighted` by the class priors.
  between: unweighted

classifiers:
  # The SVM has the polynomial kernel (x.y + offset) ** degree.
  svm: {degree: 2, offset: 1, cost: 1, tolerance: 0.001}
  # If `hidden` is null, the hidden layer has (features + classes) / 2 units.
  mlp: {hidden: null, rate: 0.3, momentum: 0.1, epochs: 500}
  mlp4: {hidden: 4, rate: 0.3, momentum: 0.2, epochs: 500}
  mlp10: {hidden: 10, rate: 0.3, momentum: 0.2, epochs: 500}

# These limits bound the training cost of the papers' classifiers and forest on large data sets.
training:
  # Each fit uses at most this many training tracks. All tracks are still tested.
  max_pieces: 10000
  # This limit applies to inner fits, which select the subset size or cross-fit the forest's vote.
  max_inner_pieces: 2000

fusion:
  # The forest's vote is encoded as one `integer` feature or as `one-hot` features.
  harmony: integer
  # If the forest trains on the tracks that it votes on, it is cross-fitted with this many folds.
  cross_fitting_folds: 5
  # The sources of a track are fused by `concatenate`, `with-mixture`, `average` or `vote`.
  sources: concatenate

# Every system with `parts` uses this classifier, which is tuned within each training fold.
combination:
  # The ridge penalty is selected from these values.
  ridges: [0.1, 0.03, 0.3]
  # These kernel weights are tried for each feature set in turn, instead of 1. Weight 0 drops it.
  weights: [0, 3]
  # These feature sets have an initial weight other than 1.
  first_weights: {musicnn: 3, musicnn-wideband: 3, effnet: 10}
  # A model keeps at most this many training tracks as kernel landmarks.
  landmarks: 2000
  # At most this many training tracks are augmented.
  altered_pieces: 150

# Cross-validation is set by family of systems. Inner folds select the subset size, and each
# repeat has its own random seed.
folds:
  harmony: {folds: 5, repeats: 5, inner_folds: 3}
  separation: {folds: 10, repeats: 5, inner_folds: 3}

# ---- The targets `transcribers` and `fit_transcriber`. See docs/transcription.md.

# This directory contains audio or MIDI files with reference annotations in .lab and .json files.
annotated: null
transcribers:
  # These methods are evaluated.
  methods: [dbn, fitted]
  # This .sf2 file renders MIDI for fitting. It must differ from the one used in evaluation.
  fitting_soundfont: null

# ---- Custom code and files, under the names by which systems use them. See docs/extending.md.

extensions:
  # A corpus is a subclass of Corpus.
  corpora: {}
  # A feature set is a function, a separator, the output of a Vamp plugin or a table.
  features: {}
  # A classifier is a scikit-learn estimator.
  classifiers: {}
  # A protocol is a subclass of Protocol.
  protocols: {}
# A custom chord transcriber is a function or a directory of .lab files. Set it only in a variant.
transcriber: null

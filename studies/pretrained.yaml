# yaml-language-server: $schema=../schemas/config.schema.json
# The papers' questions, asked of pretrained networks; see docs/pretrained.md.

systems:
  combined+pretrained:
    about: "`combined` and musicnn, whose pretraining data may overlap with the test data."
    like: combined
    parts: [chords, tonality, profile, hpss-profile, musicnn-wideband]
    against: [combined, musicnn]
  combined+effnet:
    about: "`combined` and Discogs-EffNet, whose pretraining data may overlap with the test data."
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
    about: "`musicnn` with chords and tonality."
    like: musicnn
    parts: [musicnn, chords, tonality]
    against: [musicnn]
  musicnn+sources:
    about: "`musicnn` with the separated sources."
    like: musicnn
    parts: [musicnn, hpss-profile]
    against: [musicnn, musicnn+mixture]
  musicnn+mixture:
    about: "`musicnn` with the corresponding descriptors of the mixture, as a control for separation."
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
  deep: {transcription: {method: deep}}

studies:
  pretrained:
    title: Harmony and separation compared with pretrained networks
    warnings:
      - The networks' pretraining data may overlap with the test data. musicnn was trained on genre tags
        from the Million Song Dataset, which probably includes many of GTZAN's artists, so not even
        `filtered` removes the overlap. Discogs-EffNet's training tracks probably include them too.
    headline: filtered
    developed_on: [gtzan, gtzan3]
    datasets: [gtzan]
    systems: [combined+pretrained, combined, musicnn, musicnn+harmony, musicnn+sources,
              musicnn+mixture, combined+effnet, effnet]
    protocols: [filtered, artist]
    robustness: {systems: [combined+pretrained, combined+effnet, effnet], pieces: 200}
    also:
      - datasets: [gtzan3]
        systems: [harmony-transfer, harmony-transfer@fitted, harmony-symbolic, harmony-symbolic@deep,
                  svm, svm+symbolic-harmony, svm+symbolic-harmony@deep]
        protocols: [filtered, nested]

  # The part of `pretrained` that scores Discogs-EffNet on the test split. It needs no PyTorch.
  effnet:
    title: Discogs-EffNet on GTZAN's filtered split
    warnings:
      - Discogs-EffNet's pretraining data probably includes many of GTZAN's artists, so not even
        `filtered` removes the overlap.
    headline: filtered
    developed_on: [gtzan]
    datasets: [gtzan]
    systems: [combined+effnet, combined, effnet]
    protocols: [filtered]

# The demo. Its cohort is synthesised, with planted effects: it shows the pipeline at work, and says nothing
# about children. It needs no download. `vocalmark init DIR` starts a project on your own recordings.

corpora:
  demo:
    synthetic: {children: 24, visits: 2, seconds: 20}

studies:
  # ADOS-2 scores from prosody (Eni et al.).
  severity:
    preset: severity
    corpus: demo
    settings:
      score_cnn: {members: 2, draws: 1, epochs: 12, learning_rates: [0.0003]} # smaller still than `quick`

  # ASD against typical development, from 1 s pieces (Lee et al.). `coin` has nothing planted in it,
  # to show what the audit says of a result that is only chance.
  detection:
    preset: detection
    corpus: demo
    models: [blstm]
    splits: {method: holdout, ratios: [3, 1, 2]}
  no_effect:
    corpus: demo
    tasks:
      coin: {target: coin}

  # Typical against atypical, from ComParE features (Al Futaisi et al.).
  transfer:
    preset: transfer
    corpus: demo
    tasks:
      typicality: {target: condition, classes: {typical: TD, atypical: "*"}}
    models: [linear_compare, gru]
    splits: {ratios: [3, 1, 2]}

  # Who speaks, and how much at each language level (Xu et al.).
  # Add `layers_whisper` to the models for the paper's own; it downloads Whisper.
  language_sample:
    preset: language_sample
    corpus: demo
    models: [linear_egemaps, majority]

  # Voice against noise and child against adult, in 1 s windows (Bertamini et al.).
  # Add `frames` to the models to train a segmenter; it downloads Whisper.
  segmentation:
    preset: segmentation
    corpus: demo
    models: [siamese]
    splits: {m: 1, test_share: 0.3}

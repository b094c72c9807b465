citation: >-
  Lee JH, Lee GW, Bong G, Yoo HJ, Kim HK (2022). End-to-end model-based detection of infants with autism
  spectrum disorder using a pretrained model.
study:
  tasks:
    diagnosis: {target: diagnosis}
  models: [blstm, ae_blstm_ft, ae_blstm_jt, w2v_blstm_ft, w2v_blstm_jt]
  examples: {cut: pieces, seconds: 1}
  splits: {method: holdout, ratios: [8, 1, 1]}
quick:
  models: [blstm, ae_blstm_ft, ae_blstm_jt]
subgroups: [[sex], [age_months]]
departures:
  - Children, not utterances, are dealt to training, validation and test.
  - openSMILE gives no eGeMAPS functionals for 25 ms, so a frame is a window of 200 ms, taken every 100 ms.
  - Standardised features are clipped at five standard deviations, and missing ones take the training mean.
  - The loss weighs each class by the inverse of its share, in training and in early stopping.
  - A piece's probability is the median over its frames, so it is positive if over half of them are. A recording's is the mean over its pieces.
  - The wav2vec 2.0 models hear an utterance's last piece without zero-padding, and the frozen encoder's output is standardised.
  - The wav2vec 2.0 base checkpoint is the one that was also tuned for speech recognition on 960 hours of LibriSpeech.
  - Pretrained weights learn at a rate of 0.00001, without masked frames or dropped layers.
  - Training ends after 100 epochs at the latest.
  - The main results count recordings. The paper counts segments, as the results per example do.

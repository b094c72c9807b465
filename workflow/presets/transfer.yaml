citation: >-
  Al Futaisi ND, Schuller BW, Ringeval F, Pantic M (2025). The Noor Project: fair transformer transfer learning
  for autism spectrum disorder recognition from speech.
study:
  tasks:
    typicality:
      target: diagnosis
      classes: {typical: [TD, TYP, typical, typically developing, neurotypical, NT, control, HC], atypical: "*"}
    diagnosis: {target: diagnosis}
  models: [gru, gru_pretrained, w2v2_finetune]
  splits: {method: holdout, ratios: [70, 15, 15]}
  grid:
    gru: &grid {learning_rate: [0.001, 0.0001], width: [512, 1024], layers: [3, 5]}
    gru_pretrained: *grid
quick:
  models: [gru, gru_pretrained]
  grid: {}
subgroups: [[sex]]
departures:
  - The paper does not say what sequence its GRU reads. Functionals have no time axis, so it reads each utterance's vector as one step.
  - The paper does not list its grid. This one holds the published settings, and varies the rate, the width and the depth.
  - Repetition stops at about the size of the largest class, so that it never reverses an imbalance.
  - Standardised features are clipped at five standard deviations, and missing ones take the training mean.
  - The source corpus is standardised by itself, and is learned for a fixed number of epochs.
  - The paper does not say in which space it resamples. Neighbours are found among the first 64 principal components of the GRU's input, or of the mean of the pretrained encoder's last layer.
  - A synthetic row mixes its two parents' ComParE vectors or, for wav2vec 2.0, their mean states at each step of training. Waveforms are never mixed.
  - A class for which a method can make no synthetic row is oversampled at random instead.
  - wav2vec 2.0 keeps its convolutions frozen, masks no frames and drops no layers. Its rate falls in equal steps each epoch, and gradients are clipped at a norm of 1.
  - wav2vec 2.0 resamples by SVM-SMOTE for two classes and by ADASYN for more, where its resampling is given as auto. No model resamples a score.
  - The paper gives no number of epochs or patience, and for wav2vec 2.0 no batch size, head or weight decay. Here its head is a dense layer with tanh, and it has no weight decay.
  - Training stops early on a validation loss in which the classes count alike.
  - The main results count recordings. The paper counts utterances, as the results per example do.
  - Fairness is judged on the test children of each sex, not on further test sets.

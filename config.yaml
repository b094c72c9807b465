corpora:
  demo:
    synthetic: {children: 24, visits: 2, seconds: 30}
studies:
  severity:
    preset: severity
    corpus: demo
    models: [auto]
  diagnosis:
    corpus: demo
    tasks:
      diagnosis: {target: diagnosis}
    models: [auto, svm_egemaps]

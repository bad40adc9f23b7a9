# Sized for a few cores: the shipped frozen networks, an F_aux that reads the parser, and small pictures.
task: pokerface
data:
  size: 128
  batch_size: 12
  pool_batch_size: 3
  workers: 0
  augment: {misalign: 0.01, recolour: 0.1}
trainer: {max_steps: 12500, validate_every: 1000}
model:
  recogniser: shipped
  parser: shipped
  predictor:
    auxiliary: parser
    translator: {width: 256, prior: people}
  content_region: face
  weights: {identity: 0.2, content: 0.2, landmarks: 3, loop_back: 0.2, slider_size: 1.4, pose_size: 0.02, adversarial: 0.003}
  learning_rate: 6e-4
  warm_up: 30
  decay_share: 0.6

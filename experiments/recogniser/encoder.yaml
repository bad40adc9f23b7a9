# The shipped identity encoder, distilled from `model.teacher`.
task: recogniser
data:
  size: 144
  batch_size: 64
  workers: 0
  validation_faces: 1024
  augment: {misalign: 0.02, recolour: 0.25, degrade: 0.2, occlude: 0.1}
trainer: {max_steps: 9000, validate_every: 1000}
model:
  architecture: small
  objective: distil
  optimiser: {kind: muon, learning_rate: 3e-3}

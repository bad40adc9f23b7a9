# The shipped parser. `data.root` has masks; stores in `data.mixed_with` may have landmarks only.
task: parser
data:
  size: 128
  batch_size: 32
  workers: 0
  augment: {misalign: 0.05, recolour: 0.4, degrade: 0.25, occlude: 0.15, cut: 0.12}
trainer: {max_steps: 6000, validate_every: 1000}
model:
  architecture: small
  start_from: ""
  thin_part_weight: 3
  optimiser: {kind: muon, learning_rate: 3e-3}

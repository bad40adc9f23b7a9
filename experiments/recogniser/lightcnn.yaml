# The paper's phase I: LightCNN-29v2 by identity classification. Needs a store that names people, such as VGGFace2.
task: recogniser
data:
  batch_size: 128
  augment: {misalign: 0.03, recolour: 0.2}
trainer: {epochs: 30, validate_every: 5000, checkpoint_every: 1000}
model:
  optimiser: {learning_rate: 3e-4, warm_up: 2000}

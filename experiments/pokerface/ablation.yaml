# The paper's terms and no others, for a few minutes: the full model of `make ablations`.
base: pokerface/cpu
data: {size: 144, batch_size: 10, pool_batch_size: 4, pool_size: 800, validation_faces: 256}
trainer: {max_steps: 900}
model:
  weights: {identity: 0.4, slider_size: 1, adversarial: 0.03}
  discriminator_from_epoch: 0.04
  optimiser: muon
  learning_rate: 2e-3
  discriminator_learning_rate: 1e-3

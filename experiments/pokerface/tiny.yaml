# Every part of the training step in seconds, for checking a machine. It learns nothing of use.
base: pokerface/cpu
data: {rendered_faces: 48, size: 64, batch_size: 2, pool_batch_size: 1, validation_faces: 4}
trainer: {max_steps: 4, log_every: 1}
model:
  predictor:
    translator: {width: 32, blocks: 1}
  discriminator_from_epoch: 0.01
  warm_up: 0
  decay_share: 0

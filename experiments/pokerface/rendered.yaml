# Needs no data: the CPU preset on faces of the default character, whose true sliders are known but never trained on.
base: pokerface/cpu
data: {rendered_faces: 2400, batch_size: 8, pool_batch_size: 2}
trainer: {max_steps: 1400, validate_every: 350}
model:
  # These faces really come from the rig's prior, and look like its renders, so both can count for more.
  weights: {identity: 0.5, content: 2.5, landmarks: 10, loop_back: 1, slider_size: 14, expression_size: 0.5}
  learning_rate: 1e-3

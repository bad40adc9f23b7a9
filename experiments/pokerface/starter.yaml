# The shipped starter's recipe: tuned for likeness and neutrality, with losses that the paper does not have.
base: pokerface/cpu
data: {size: 144, batch_size: 14, pairs: true, pool_batch_size: 1}
trainer: {max_steps: 9000, validate_every: 1500}
model:
  predictor:
    translator: {appearance: true}
  vary_light: true
  weights:
    identity: 1
    content: 0
    loop_back: 0
    landmarks: 17
    adversarial: 0.005
    slider_size: 3.5
    expression_size: 0.8
    pose_size: 0.05
    same_person: 1.5
    smile_leak: 1
    appearance_change: 0.12
    lumps: 0.16
    outline: 0.14
    poker_face: 0.03
  optimiser: muon
  learning_rate: 1.3e-3
  decay_share: 0.8

# Table 2, without adversarial training.
base: pokerface/paper
model:
  weights: {adversarial: 0}

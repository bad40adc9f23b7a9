# Table 2, without F_aux.
base: pokerface/paper
model:
  predictor: {auxiliary: none}

# For the paper's Table 1: sliders that tell people apart best, at some cost in likeness. Name a strong recogniser.
base: pokerface/starter
trainer: {max_steps: 700}
model:
  weights: {kinship: 12, same_person: 5}

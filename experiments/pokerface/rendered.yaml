# Needs no data: the CPU preset on faces of the default character, whose true sliders are known.
base: pokerface/cpu
data: {rendered_faces: 2000, batch_size: 8, pool_batch_size: 2}
trainer: {max_steps: 800, validate_every: 200}

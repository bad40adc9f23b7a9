# The CPU preset at the paper's picture size, translator width and length. It needs no download.
base: pokerface/cpu
data: {size: 256, batch_size: 32, pool_batch_size: 8, workers: 4}
trainer: {max_steps: 0, epochs: 10}
model:
  predictor:
    translator: {width: 512}
  learning_rate: 3e-4

# The starter's recipe at the paper's translator width and length.
base: pokerface/starter
data: {batch_size: 64, pool_batch_size: 8, workers: 4}
trainer: {max_steps: 0, epochs: 10}
model:
  predictor:
    translator: {width: 512}

# The paper's phase I: a stride-8 ResNet-50 from ImageNet weights. Its data set is Helen.
task: parser
data:
  augment: {misalign: 0.04, recolour: 0.3, degrade: 0.2}
trainer: {epochs: 50}
model:
  optimiser: {learning_rate: 2e-4}

# The paper's networks and values, which are the code's defaults. Both frozen networks come from phase I:
# LightCNN-29v2 is its authors' checkpoint, and the parser is the result of `playerface train parser/resnet50`.
task: pokerface
model:
  recogniser: lightcnn
  parser: runs/parser/resnet50/model.safetensors

const createProgram = (body) => ({
  "train.py": `import torch\noptimizer = torch.optim.SGD(model.parameters())\ndecay = torch.optim.lr_scheduler.StepLR(optimizer, 5)\nfor batch in loader:\n    optimizer.zero_grad()\n    loss = model(batch)\n${body}`,
});

export default [
  {
    name: "steps after clipping and before the scheduler",
    files: createProgram(
      "    loss.backward()\n    clip_grad_norm_(model.parameters(), 1)«→\n    optimizer.step()»\n    decay.step()\n",
    ),
  },
  {
    name: "steps through a scaler",
    files: createProgram("    scaler.scale(loss).backward()«→\n    scaler.step(optimizer)\n    scaler.update()»\n"),
  },
  { name: "calls a method that is only named", files: createProgram("    loss.backward()\n    optimizer.step«→()»\n") },
  {
    name: "accepts a scaler's step",
    outcome: "nothing",
    files: createProgram("    loss.backward()\n    scaler.step(optimizer)\n"),
  },
  {
    name: "accepts a library's step",
    outcome: "nothing",
    files: createProgram("    loss.backward()\n    xm.optimizer_step(optimizer)\n"),
  },
  {
    name: "accepts a manual update",
    outcome: "nothing",
    files: createProgram("    loss.backward()\n    weight.data -= 0.1 * weight.grad\n"),
  },
];

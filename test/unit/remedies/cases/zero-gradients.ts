const createProgram = (body, setup = "") => ({
  "train.py": `import torch\noptimizer = torch.optim.Adam(model.parameters())\n${setup}for index, batch in enumerate(loader):\n    loss = model(batch)\n${body}`,
});
const STEP = "    loss.backward()\n    optimizer.step()\n";

export default [
  { name: "clears before the backward pass", files: createProgram(`«→    optimizer.zero_grad()\n»${STEP}`) },
  {
    name: "ignores a call before the loop",
    files: createProgram(`«→    optimizer.zero_grad()\n»${STEP}`, "optimizer.zero_grad()\n"),
  },
  { name: "calls a method that is only named", files: createProgram(`    optimizer.zero_grad«→()»\n${STEP}`) },
  {
    name: "preserves accumulation",
    files: createProgram(
      "    loss.backward()\n    if index % 4 == 3:\n        scaler.step(optimizer)«→\n        optimizer.zero_grad()»\n",
    ),
  },
  { name: "accepts the model's method", outcome: "nothing", files: createProgram(`    model.zero_grad()\n${STEP}`) },
  { name: "accepts manual clearing", outcome: "nothing", files: createProgram(`${STEP}    weight.grad = None\n`) },
  {
    name: "leaves an optimizer that a library manages",
    outcome: "nothing",
    files: createProgram(STEP, "wrap(optimizer)\n"),
  },
];

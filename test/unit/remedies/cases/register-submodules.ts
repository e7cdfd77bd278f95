import { createModelExample } from "./move-to-device.ts";

const LOOP = `for layer in self.layers:
            ¶x = layer(x)`;

export default [
  createModelExample(
    "wraps a list that is filled later",
    `self.layers = «→nn.ModuleList(»[]«→)»
        for _ in range(3):
            self.layers.append(nn.Linear(4, 4))`,
    LOOP,
  ),
  createModelExample(
    "wraps a dict",
    'self.heads = «→nn.ModuleDict(»{"a": nn.Linear(4, 2), "b": nn.Linear(4, 3)}«→)»',
    "¶return self.heads[task](self.fc(x))",
  ),
  createModelExample(
    "wraps a list of parameters",
    "self.scales = «→nn.ParameterList(»[nn.Parameter(torch.ones(4)) for _ in range(2)]«→)»",
    "¶return self.fc(x) * self.scales[0]",
  ),
  createModelExample(
    "wraps every list of the class",
    "self.layers, self.up = «→nn.ModuleList(»[nn.Linear(4, 4)]«→)», «→nn.ModuleList(»[nn.Linear(4, 4)]«→)»",
    LOOP,
  ),
  createModelExample(
    "is withheld for a list that a Sequential registers",
    `self.layers = [nn.Linear(4, 4)]
        self.body = nn.Sequential(*self.layers)`,
    LOOP,
    { outcome: "nothing" },
  ),
  createModelExample("is withheld for a list with a function", "self.layers = [nn.Linear(4, 4), torch.relu]", LOOP, {
    outcome: "nothing",
  }),
  createModelExample("is withheld for a registered list", "self.layers = nn.ModuleList([nn.Linear(4, 4)])", LOOP, {
    outcome: "nothing",
  }),
];

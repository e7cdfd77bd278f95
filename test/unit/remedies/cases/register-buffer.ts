import { createModelExample } from "./move-to-device.ts";

export default [
  createModelExample(
    "registers a computed table",
    `table = torch.zeros(8, 4)
        «self.table = →self.register_buffer("table", »table.unsqueeze(0)«→, persistent=False)»`,
    "¶return self.fc(x) + self.table[:, : x.size(0)]",
  ),
  createModelExample(
    "registers both normalization constants",
    `«self.mean = →self.register_buffer("mean", »torch.tensor([0.5, 0.4])«→, persistent=False)»
        «self.std = →self.register_buffer("std", »torch.tensor([0.2, 0.3])«→, persistent=False)»`,
    "¶return self.fc((x - self.mean) / self.std)",
  ),
  createModelExample(
    "is withheld for a tensor that requires a gradient",
    "self.scale = torch.ones(4, requires_grad=True)",
    "¶return x * self.scale",
    { outcome: "nothing" },
  ),
];

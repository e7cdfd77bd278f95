export default [
  {
    name: "raises the level",
    files: {
      "train.py": `import os
os.environ["NCCL_DEBUG"] = "«WARN→INFO»"
¶step()
`,
    },
  },
  {
    name: "is a rerun for an installed program",
    command: "torchrun -m library.train",
    rerun: "NCCL_DEBUG=INFO torchrun -m library.train",
    files: {},
  },
  { name: "is no rerun of a viewer", command: "cat train.log", outcome: "advice", files: {} },
];

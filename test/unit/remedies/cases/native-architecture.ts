const createExample = (name, compileCommand, rest = {}) => ({
  name,
  command: "bash run.sh",
  files: { "run.sh": `${compileCommand}\npython train.py\n`, "train.py": "¶launch()\n" },
  ...rest,
});

export default [
  createExample("replaces a fixed architecture", "nvcc«→ -arch=native» -shared« -arch=sm_70→» kernel.cu"),
  createExample("leaves a native build", "nvcc -arch=native kernel.cu", { outcome: "nothing" }),
];

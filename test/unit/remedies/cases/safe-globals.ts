export default [
  {
    name: "imports and allows the class",
    request: { global: "argparse.Namespace" },
    files: {
      "train.py": `import torch«→
import argparse»
def resume():
«→    torch.serialization.add_safe_globals([argparse.Namespace])
»    ¶return torch.load(path)
`,
    },
  },
  {
    name: "extends an earlier list",
    request: { global: "__main__.Config" },
    files: {
      "train.py": `import torch
class Config: pass
torch.serialization.add_safe_globals([A«→, Config»])
¶torch.load(path)
`,
    },
  },
  {
    name: "never allows what runs code",
    request: { global: "posix.system" },
    outcome: "nothing",
    files: { "train.py": "¶torch.load(path)\n" },
  },
  {
    name: "never writes other log text",
    request: { global: "a.b]);run([c" },
    outcome: "nothing",
    files: { "train.py": "¶torch.load(path)\n" },
  },
  {
    name: "allows NumPy's scalars and arrays at once, under their pickled names",
    request: { global: "numpy.core.multiarray.scalar" },
    library: ["python3.12/torch/serialization.py"],
    applicability: "safe",
    files: {
      "train.py": `import torch«→
import numpy._core.multiarray»
«→torch.serialization.add_safe_globals([
    (numpy._core.multiarray.scalar, "numpy.core.multiarray.scalar"),
    (numpy._core.multiarray._reconstruct, "numpy.core.multiarray._reconstruct"),
    numpy.ndarray,
    numpy.dtype,
    *(type(numpy.dtype(code)) for code in "?bhilqBHILQefdgFDSUMm"),
])
»¶torch.load(path)
`,
    },
  },
  {
    name: "uses NumPy 1's module where the version is unknown",
    request: { global: "numpy.core.multiarray._reconstruct" },
    applicability: "safe",
    files: {
      "train.py": `import torch«→
import numpy.core.multiarray»
«→torch.serialization.add_safe_globals([
    (numpy.core.multiarray.scalar, "numpy.core.multiarray.scalar"),
    (numpy.core.multiarray._reconstruct, "numpy.core.multiarray._reconstruct"),
    numpy.ndarray,
    numpy.dtype,
    *(type(numpy.dtype(code)) for code in "?bhilqBHILQefdgFDSUMm"),
])
»¶torch.load(path)
`,
    },
  },
  {
    name: "is unsafe for an unknown callable",
    request: { global: "vendor.Task" },
    applicability: "unsafe",
    files: {
      "train.py": `import torch«→
import vendor»
«→torch.serialization.add_safe_globals([vendor.Task])
»¶torch.load(path)
`,
    },
  },
];

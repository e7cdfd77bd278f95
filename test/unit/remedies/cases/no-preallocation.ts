export default [
  {
    name: "lets TensorFlow grow, where a data module imports it",
    files: {
      "train.py": 'import os«→\n\nos.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"»\nimport data\n¶step()\n',
      "data.py": "import tensorflow as tf\n",
    },
  },
  {
    name: "changes the variable where it is set",
    files: { "train.py": 'os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "«true→false»"\nimport jax\n¶step()\n' },
  },
  { name: "leaves a run without either library", outcome: "nothing", files: { "train.py": "import torch\n¶step()\n" } },
  {
    name: "leaves TensorFlow with no visible GPU",
    outcome: "nothing",
    files: { "train.py": 'import tensorflow as tf\ntf.config.set_visible_devices([], "GPU")\n¶step()\n' },
  },
];

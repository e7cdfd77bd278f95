export default [
  {
    name: "goes before the script's name",
    request: { port: 29500 },
    command: "sh run.sh",
    files: {
      "run.sh": `torchrun«→ --master_port=29501» \\
    --nproc_per_node 2 train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "follows a variable",
    request: { port: 29500 },
    command: "sh run.sh",
    files: {
      "run.sh": `PORT=«29500→29501»
torchrun --master-port $PORT train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "uses Accelerate's option",
    request: { port: 29500 },
    command: "accelerate launch train.py",
    rerun: "accelerate launch --main_process_port=29501 train.py",
    files: { "train.py": "step()\n" },
  },
  {
    name: "changes the endpoint",
    request: { port: 29500 },
    command: "torchrun --rdzv_endpoint=node1:29500 train.py",
    rerun: "torchrun --rdzv_endpoint=node1:29501 train.py",
    files: { "train.py": "step()\n" },
  },
  {
    name: "gives an endpoint a port",
    request: { port: 29500 },
    command: "torchrun --rdzv_endpoint=node1 train.py",
    rerun: "torchrun --rdzv_endpoint=node1:29501 train.py",
    files: { "train.py": "step()\n" },
  },
  {
    name: "sets MASTER_PORT for Lightning",
    request: { port: 29500 },
    library: ["lightning/fabric/utilities/distributed.py"],
    files: {
      "train.py": `import os«→

os.environ["MASTER_PORT"] = "29501"»
¶trainer.fit(m)
`,
    },
  },
  {
    name: "changes MASTER_PORT",
    request: { port: 29500 },
    files: {
      "train.py": `import os
os.environ["MASTER_PORT"] = "«29500→29501»"
¶init_process_group("gloo")
`,
    },
  },
  {
    name: "changes an address",
    request: { port: 29500 },
    files: { "train.py": '¶init_process_group("gloo", init_method="tcp://127.0.0.1:«29500→29501»")\n' },
  },
  {
    name: "leaves a port that was not the one taken",
    request: { port: 29500 },
    outcome: "advice",
    files: {
      "train.py": `import os
os.environ["MASTER_PORT"] = "12355"
¶init_process_group("gloo")
`,
    },
  },
  {
    name: "is unsafe where other nodes must agree",
    applicability: "unsafe",
    command: "torchrun --nnodes=2 --master_port=29500 train.py",
    rerun: "torchrun --nnodes=2 --master_port=29501 train.py",
    files: { "train.py": "step()\n" },
  },
];

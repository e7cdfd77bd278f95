export default [
  {
    name: "doubles it",
    command: "sbatch job.sh",
    title: "Raise --mem from 16G to 32G in job.sh",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=«16G→32G»  # a node has 256
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "doubles it for each CPU",
    command: "sbatch job.sh",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem-per-cpu «4000→8000»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "finds the job script without a command",
    applicability: "unsafe",
    command: null,
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=«16G→32G»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "changes the option that overrides the script",
    command: "sbatch --mem=64G job.sh",
    rerun: "sbatch --mem=128G job.sh",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=16G
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "cannot exceed the node",
    command: "sbatch job.sh",
    outcome: "nothing",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=0
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "raises the step's limit",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=64G
srun --mem=«8000→16000» python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "raises the job's limit with the step's",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=«16G→32G»
srun --mem=«16G→32G» python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "is unsafe where the log does not name the limit",
    command: "sbatch job.sh",
    request: { onlyIfFound: true },
    applicability: "unsafe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=«16G→32G»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  ...[
    { name: "sizes the limit from the measured peak", memory: "«16G→48G»", job: { peakMemoryBytes: 24 * 2 ** 30 } },
    {
      name: "is unsafe where the job had another limit",
      memory: "«16G→32G»",
      job: { memoryLimitBytes: 2 ** 30 },
      applicability: "unsafe",
    },
    { name: "stays within the node's memory", memory: "«16G→20G»", job: { maxMemoryBytes: 20.5 * 2 ** 30 } },
    {
      name: "is advice where no node has more",
      memory: "16G",
      job: { maxMemoryBytes: 16 * 2 ** 30 },
      outcome: "advice",
    },
  ].map(({ memory, ...rest }) => ({
    ...rest,
    command: "sbatch job.sh",
    files: { "job.sh": `#!/bin/bash\n#SBATCH --mem=${memory}\npython train.py\n`, "train.py": "step()\n" },
  })),
];

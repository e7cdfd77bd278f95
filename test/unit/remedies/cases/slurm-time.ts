export default [
  {
    name: "carries minutes into hours",
    command: "sbatch job.sh",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --time=«01:45:00→03:30:00»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "carries hours into days",
    command: "sbatch job.sh",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH -t «1-18→3-12»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "is advice without a limit",
    command: "sbatch job.sh",
    outcome: "advice",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --mem=1G
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "reads an attached value",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH -t«30→60»
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "reads an attached value on the command line",
    command: "sbatch -t30 job.sh",
    rerun: "sbatch -t60 job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH -t 10
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "ignores a directive after the first command",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --time=«1:00:00→2:00:00»
module load cuda
#SBATCH --time=4:00:00
python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "raises the step's shorter limit",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --time=4:00:00
srun -t«30→60» python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "raises both limits where the other would follow",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --time=«1:00:00→2:00:00»
srun --time=«50→100» python train.py
`,
      "train.py": "step()\n",
    },
  },
  {
    name: "raises the job's limit where the log names the job",
    error: "*** JOB 7 ON a CANCELLED AT 1 DUE TO TIME LIMIT ***",
    command: "sbatch job.sh",
    applicability: "safe",
    files: {
      "job.sh": `#!/bin/bash
#SBATCH --time=«60→120»
srun --time=«20→40» python train.py
`,
      "train.py": "step()\n",
    },
  },
  ...[
    { name: "sizes the limit from the progress", time: "«1:00:00→9:00:00»", fraction: 0.156 },
    { name: "stays within the partition's limit", time: "«1-00→1-12»", fraction: 0.8, job: { maxSeconds: 36 * 3600 } },
    {
      name: "is advice where the partition's limit is too short",
      time: "60",
      fraction: 0.1,
      job: { maxSeconds: 7200 },
      outcome: "advice",
    },
    { name: "is advice for a run that made almost no progress", time: "60", fraction: 0.001, outcome: "advice" },
    {
      name: "is advice for a run that was silent for most of its time",
      time: "240",
      fraction: 0.3,
      outcome: "advice",
      error: "*** JOB 7 ON a CANCELLED AT 2027-01-08T14:00:00 DUE TO TIME LIMIT ***",
      errorLine: 2,
      log: ["2027-01-08 10:20:00 step 3/10"],
    },
    {
      name: "is unsafe where the job had another limit",
      time: "«60→120»",
      job: { timeLimitSeconds: 600 },
      applicability: "unsafe",
    },
    {
      name: "lowers a limit above the partition's",
      time: "«2-00:00:00→1-00:00:00»",
      job: { maxSeconds: 86400 },
      error: "Reason=PartitionTimeLimit",
    },
  ].map(({ time, fraction, ...rest }) => ({
    ...rest,
    command: "sbatch job.sh",
    progress: { saves: [], hasTrained: false, completedFraction: fraction },
    files: { "job.sh": `#!/bin/bash\n#SBATCH --time=${time}\npython train.py\n`, "train.py": "step()\n" },
  })),
];

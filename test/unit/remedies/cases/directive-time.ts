const createFiles = (name, directive) => ({
  [name]: `#!/bin/bash\n${directive}\npython train.py\n`,
  "train.py": "step()\n",
});
const error = "TERM_RUNLIMIT: job killed after reaching LSF run time limit.";

export default [
  {
    name: "raises PBS's walltime",
    command: "qsub job.pbs",
    applicability: "safe",
    files: createFiles("job.pbs", "#PBS -l nodes=1,walltime=«01:45:00→03:30:00»"),
  },
  {
    name: "raises LSF's hours and minutes",
    command: "bsub < job.lsf",
    error,
    applicability: "safe",
    files: createFiles("job.lsf", "#BSUB -W «1:40→3:20»"),
  },
  {
    name: "sizes LSF's minutes from the progress",
    command: "bsub < job.sh",
    error,
    progress: { saves: [], completedFraction: 0.3 },
    files: createFiles("job.sh", "#BSUB -q gpu -W «60→300»"),
  },
  {
    name: "finds the script without a command",
    command: null,
    applicability: "unsafe",
    files: createFiles("job.pbs", "#PBS -l walltime=«600→1200»"),
  },
  {
    name: "is unsafe where the command sets resources",
    command: "qsub -l walltime=10 job.pbs",
    applicability: "unsafe",
    files: createFiles("job.pbs", "#PBS -l walltime=«600→1200»"),
  },
  {
    name: "ignores a disabled directive",
    command: "qsub job.pbs",
    outcome: "advice",
    files: createFiles("job.pbs", "##PBS -l walltime=600"),
  },
];

const createFiles = (directives) => ({
  "job.sh": `#!/bin/bash\n${directives}\npython train.py\n`,
  "train.py": "step()\n",
});

export default [
  {
    name: "raises the memory of a PBS chunk",
    command: "qsub job.sh",
    applicability: "safe",
    files: createFiles("#PBS -l select=1:ncpus=4:mem=«16→32»gb"),
  },
  {
    name: "raises LSF's limit with its reservation",
    command: "bsub < job.sh",
    error: "TERM_MEMLIMIT: job killed",
    files: createFiles('#BSUB -M «4000→8000»\n#BSUB -R "rusage[mem=«4000→8000»]"'),
  },
  {
    name: "leaves GPU memory unchanged",
    command: "bsub < job.sh",
    error: "TERM_MEMLIMIT: job killed",
    outcome: "nothing",
    files: createFiles('#BSUB -gpu "num=1:gmem=16G"'),
  },
];

import { itFinds, createOptionScript } from "./support.ts";

const createCase = (text, command = "bash run.sh", more = {}) => ({
  command,
  files: { "train.py": createOptionScript(64), "run.sh": text, ...more },
});

describe("tracing a value through shell scripts", () => {
  itFinds("train-batch", {
    "a quoted variable": createCase('N="«8»"\npython train.py -b "${N}"'),
    "a variable that is copied": createCase("export A=«8»\nB=$A\npython train.py --batch-size=$B"),
    "a variable's default": createCase("N=${N:-«8»}\npython train.py -b $N"),
    "a default that the caller overrides": createCase("N=${N:-8}\npython train.py -b $N", "N=«4» bash run.sh"),
    "a default that is assigned in place": createCase(': "${N:=«8»}"\npython train.py -b $N'),
    "a default behind a test": createCase('if [ -z "$N" ]; then N=«8»; fi\npython train.py -b $N'),
    "an argument": createCase("python train.py -b ${1:-8}", "sh run.sh «4»"),
    "arguments that are passed on": createCase('GPUS=$1; shift\npython train.py -b 8 "$@"', "./run.sh 2 -b «4»"),
    "a script's own options": createCase(
      'N=8\nwhile [[ $# -gt 0 ]]; do\n  case $1 in\n    -n|--size) N="$2"; shift 2;;\n    *) shift;;\n  esac\ndone\npython train.py -b $N',
      "bash run.sh x --size «4»",
    ),
    "a string of options": createCase('OPTS="--lr 1 \\\n  -b «8»"\nOPTS+=" --seed 1"\npython train.py $OPTS'),
    "an array": createCase('ARGS=(\n  --lr 1 # fast\n  -b «8»\n)\npython train.py "${ARGS[@]}"'),
    "a command that is evaluated": createCase('CMD="python train.py -b «8»"\necho $CMD\neval $CMD'),
    "a command in bash -c": createCase('CMD="python train.py -b «8»"\nsrun bash -c "$CMD"'),
    "a function": createCase("go() {\n  local n=$1\n  python train.py -b $n\n}\ngo «8»"),
    "a case that the argument chooses": createCase(
      'case "$1" in\n  small) N=64 ;;\n  large) N=«8» ;;\nesac\npython train.py -b $N',
      "bash run.sh large",
    ),
    "each value of a loop": createCase("for n in «8» «16»; do python train.py -b $n; done"),
    "a sourced file": createCase('source "$(dirname "$0")/env.sh"\npython train.py -b $N', "bash run.sh", {
      "env.sh": "N=«8»",
    }),
    "another script": createCase("export N=«8»\nbash tools/inner.sh", "bash run.sh", {
      "tools/inner.sh": 'cd "$(dirname "${BASH_SOURCE[0]}")/.."\npython train.py -b $N',
    }),
    arithmetic: createCase("TOTAL=«64»\nGPUS=4\ntorchrun --nproc_per_node $GPUS train.py -b $((TOTAL / GPUS))"),
    "the training step among others": createCase(
      "python prepare.py -b 1\npython train.py -b «8» 2>&1 | tee log\npython test.py -b 2",
    ),
    "not a here-document": createCase("cat <<EOF\npython train.py -b 1\nEOF\npython train.py -b «8»"),
    "Windows line ends": createCase("N=«8»\r\npython train.py \\\r\n  -b $N\r\n"),
    "a job": createCase(
      "#!/bin/bash\n#SBATCH --mem=8G\ncd /cluster/home/me/project\nsrun -n 1 $PYTHON -u train.py -b «8»",
      "sbatch --time 5 run.sh",
    ),
    "nothing, when the value comes from a program": createCase("python train.py -b $(cat size.txt)"),
    "nothing, when a script runs itself": createCase("bash run.sh\nbash run.sh\nsource run.sh"),
  });
});

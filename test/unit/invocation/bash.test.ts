import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readInvocation } from "../../../src/core/invocation/read-invocation.ts";
import { parseShell } from "../../../src/core/syntax/shell.ts";
import { createProject, ROOT } from "../../support/project.ts";

/** Each starts `python` once. Real bash says which words it gets. */
const SCRIPTS = [
  `python t.py "a b" 'c "d"' e\\ f "" g#h # comment`,
  'A="x  y"; python t.py $A "$A" -$A- ${A}z',
  'A=; python t.py ${A:-d} ${A:+e} ${B:-${C:-f}} "$A" $A',
  'python t.py $1 "$@" ${@:2} $# ${9:-none}',
  'shift; python t.py "$*" $1',
  'A=(a "b c"\n d); A+=(e); python t.py "${A[@]}" ${A[1]} $A',
  "python t.py a \\\n  b\\\nc \\\n\td",
  'A=1; A+=2; export B="$A/3"; python t.py --n=$B $((A * 2)) $(( ${A} / 4 ))',
  'if [ "$1" = one ]; then A=1; elif [ -n "$1" ]; then A=2; else A=3; fi; python t.py $A',
  'if [[ $# -gt 5 ]]\nthen\n  A=1\nelse\n  if test -z "$Q"; then A=2; fi\nfi\npython t.py $A',
  'A=1; [ -z "$1" ] && A=2; [ -z "$1" ] || B=3; python t.py $A $B',
  "case $1 in (x|y) A=1;; o*) A=2\n;; *) A=3 ;; esac; python t.py $A",
  'function go { python t.py "$2" "$1"; }\nskip() {\n python no.py\n}\ngo a b',
  'cat > /dev/null <<-"END"\n\tpython no.py it\'s\n\tEND\npython t.py a 2>&1',
  "A=1; while [ $# -gt 0 ]; do A=$1; shift; done; { python t.py $A; }",
  'python t.py $(dirname a/b/c) `basename a/b` "$(basename "$(dirname a/b/c)")"',
  'f() { A=1; while getopts "a:vb:" o; do case $o in a) A=$OPTARG;; b) B=$OPTARG;; v) V=y;; esac; done; python t.py $A $B $V; }; f -v -b7 -a 3 x',
  'C="python t.py --n \'a b\'"; eval "$C"',
];
const BROKEN = [
  'echo "a',
  "if true; then a",
  "a; fi",
  "for a in b; do c",
  "f() { a",
  "A=(a b",
  "(a",
  "case a in b) c;;",
];

const hasBash = process.platform !== "win32";

(hasBash ? describe : describe.skip)("reading shell scripts, against bash", () => {
  for (const script of SCRIPTS) {
    it(script.replaceAll("\n", "⏎"), async () => {
      const real = spawnSync(
        "bash",
        ["--norc", "-c", `python() { shift; printf '%s\\n' "$@"; }\n${script}`, "r.sh", "one", "two 2"],
        { encoding: "utf8", env: { PATH: process.env.PATH } },
      );
      const { args } = await readInvocation(
        { command: "bash r.sh one 'two 2'", cwd: ROOT },
        createProject({ "r.sh": script, "t.py": "" }),
      );
      assert.equal(real.stderr, "");
      assert.equal(args.map(({ text }) => `${text}\n`).join(""), real.stdout);
      assert.equal(parseShell(script).errors, 0);
    });
  }

  for (const script of BROKEN) {
    it(`finds the error in ${script}`, () => {
      assert.ok(spawnSync("bash", ["--norc", "-n", "-c", script]).status > 0);
      assert.ok(parseShell(script).errors > 0);
    });
  }
});

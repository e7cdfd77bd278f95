import { readFileSync } from "node:fs";
import { join } from "node:path";

export const HEADER = "Traceback (most recent call last):";
export const STACK = `${HEADER}
  File "train.py", line 9, in <module>
    main()
  File "/app/net.py", line 4, in forward
    return self.fc(x)`;

const readRecording = (name) =>
  readFileSync(join(import.meta.dirname, "../../fixtures/traceback", `${name}.log`), "utf8");

/** Each is a name, a log, and the outline of each failure in it. */
export const SAMPLES: [string, string, ...string[]][] = [
  ["a class of the script's own", readRecording("custom-class"), "Oops boom.py:4"],
  [
    "a process pool",
    readRecording("process-pool"),
    "ZeroDivisionError lib.py:3 <cause> ZeroDivisionError _base.py:401",
  ],
  [
    "groups inside a group",
    readRecording("exception-groups"),
    "ExceptionGroup groups.py:9 [lib.Boom lib.py:8, TypeError, KeyError lib.py:3 <cause> ValueError groups.py:7] <cause> RuntimeError groups.py:11",
  ],
  [
    "ignored and logged exceptions, among printed stacks",
    readRecording("ignored-and-logged"),
    "(ignored) lib.Boom lib.py:8",
    "KeyError lib.py:3",
    "TypeError __init__.py:392",
    "(ignored) lib.Boom lib.py:8",
  ],
  ["processes that mix within lines", readRecording("interleaved-characters"), ...Array(4).fill("KeyError lib.py:3")],
  ["IPython's plain mode", readRecording("ipython-plain"), "KeyError lib.py:3 <context> SyntaxError bad.py:2"],
  ["a syntax error, which has no header", readRecording("syntax-error"), "SyntaxError bad.py:2"],
  ["loguru", readRecording("loguru"), "KeyError lib.py:3 <context> lib.Boom lib.py:8"],
  ["TorchScript", readRecording("torchscript"), "RuntimeError tt.py:10 <wrapped> RuntimeError tt.py:11"],
  ["Dynamo's user code", readRecording("dynamo"), "torch._dynamo.exc.TorchRuntimeError tt.py:13"],
  [
    "chains inside and outside a worker",
    readRecording("worker-chain"),
    "KeyError tt.py:18 <context> ValueError tt.py:19 <wrapped> ValueError _utils.py:794 <cause> SystemError tt.py:22",
  ],
  ["rich's logger", readRecording("rich-logger"), "KeyError lib.py:3 <cause> ValueError richt.py:8"],
  ["rich in ASCII", readRecording("rich-ascii"), "KeyError lib.py:3 <cause> ValueError richt.py:8"],
  ["rich with locals", readRecording("rich-locals"), "KeyError lib.py:3"],
  ...["pytest-long", "pytest-short"].map((name): [string, string, ...string[]] => [
    name,
    readRecording(name),
    "KeyError lib.py:3 <cause> ValueError test_it.py:4",
    "AssertionError test_it.py:6",
  ]),
  [
    "rich with a path and a number that wrap",
    `╭─ Traceback (most recent call last) ─╮
│ /home/dev/a-long-folder/models/head │
│ .py:12 in forward                   │
│ ❱ 12 │   return x                   │
│ /home/dev/a-long-folder/net_b.py:17 │
│ 83 in call                          │
╰─────────────────────────────────────╯
Empty`,
    "Empty net_b.py:1783",
  ],
  [
    "Colab, with links and folded frames",
    `ValueError                                Traceback (most recent call last)
[<ipython-input-5-1a2b>](https://localhost:8080/#) in <cell line: 1>()
----> 1 fit()

3 frames
[/content/net.py](https://localhost:8080/#) in forward(self, x)
     30     def forward(self, x):
---> 31         return self.fc(x)

ValueError: bad`,
    "ValueError net.py:31",
  ],
  [
    "IPython with its head scrolled away",
    "File c:\\My Work\\net.py:31, in Net.forward(self, x)\n---> 31     return self.fc(x)\n\nValueError: bad",
    "ValueError net.py:31",
  ],
  [
    "IPython under a header that lost its type",
    `${HEADER}\n~/net.py in forward(self, x)\n---> 31     return self.fc(x)\n\nValueError: bad`,
    "ValueError net.py:31",
  ],
  [
    "IPython on a forum, under Python 2",
    "OSErrorTraceback (most recent call last)\nin ()\n—> 1 fit()\n\n/app/net.pyc in forward(self, x)\n3 def f():\n→ 4 f(y)\nOSError: 2",
    "OSError net.py:4",
  ],
  [
    "IPython on one line",
    "OSError Traceback (most recent call last) Cell In[1], line 1 ----> 1 fit() File ~/net.py:4, in f(x) 3 a = 1 --> 4 g(y) OSError: 2",
    "OSError net.py:4",
  ],
  ["an exception on its source's line", `${STACK} ValueError: bad`, "ValueError net.py:4"],
  [
    "a chain that two ranks print in step",
    `${STACK}\nKeyError: 1\n\nThe above exception was the direct cause of the following exception:\n\n${HEADER}
  File "a.py", line 1, in <module>\nOSError: rank 0`.replace(/^.*$/gm, "$&\n$&"),
    ...Array(2).fill("KeyError net.py:4 <cause> OSError a.py:1"),
  ],
  [
    "ranks that interleave and fail differently",
    `${HEADER}\n${STACK}\nValueError: bad\n  File "train.py", line 9, in <module>\n  File "sync.py", line 2, in wait\nOSError: closed`,
    "ValueError net.py:4",
    "OSError sync.py:2",
  ],
  [
    "a traceback after TensorFlow 1's list of errors",
    `${STACK}\nOpError: 2 root error(s) found.\n  (0) Unknown: bad\n0 derived errors ignored.\n${HEADER}\n  File "a.py", line 1, in f\nOSError: 2`,
    "OpError net.py:4",
    "OSError a.py:1",
  ],
  [
    "a replica's failure that a loop catches and prints",
    `Caught OSError in replica 0 on device 0.\nOriginal ${STACK}\nOSError: 2\n\n`.repeat(2),
    ...Array(2).fill("OSError net.py:4"),
  ],
  [
    "the launcher, after a rank that it ended in mid-traceback",
    `${HEADER}\n${STACK}\nOSError: 2\n${HEADER}\n  File "torchrun", line 8, in <module>\n    main()\nChildFailedError: `,
    "OSError net.py:4",
    "ChildFailedError torchrun:8",
  ],
  [
    "a forward call that is part of the message",
    `${STACK}\nRuntimeError: nan values\nTraceback of forward call that caused the error:\n  File "head.py", line 14, in f\n    y = x.sqrt()`,
    "RuntimeError head.py:14",
  ],
  ["a header glued to a bar", ` 40%|██| 4/10 [00:01<00:02]${STACK}\nValueError: bad`, "ValueError net.py:4"],
  ["a paste without indentation", `${STACK.replace(/^ +|<module>/gm, "")}\n_queue.Empty`, "_queue.Empty net.py:4"],
  ["a forum's curly quotes", `${STACK.replace(/"(.*)"/g, "“$1”")}\n**ValueError: bad**`, "ValueError net.py:4"],
  [
    "a chain on one line",
    `${STACK}\nKeyError: 1\nDuring handling of the above exception, another exception occurred:\n${STACK}\nOSError: 2`.replace(
      /\s+/g,
      " ",
    ),
    "KeyError net.py:4 <context> OSError net.py:4",
  ],
  ["a head that scrolled away", `${STACK.split("\n").slice(2).join("\n")}\nValueError: bad`, "ValueError net.py:4"],
  ["a path that wrapped", `${STACK.replace("/app/ne", "/app/ne\n")}\nValueError: bad`, "ValueError net.py:4"],
  ["a number that wrapped", `${STACK.replace("line 4", "line 4\n56")}\nValueError: bad`, "ValueError net.py:456"],
  ["a prefix that was left on", `${STACK}\nValueError: bad`.replace(/^/gm, "W01 a.py:3] "), "ValueError net.py:4"],
  ["a JSON logger", JSON.stringify({ level: 40, exc_info: `${STACK}\nValueError: bad` }), "ValueError net.py:4"],
  ["a traceback that was cut off", STACK, "? net.py:4"],
  [
    "other output inside a traceback",
    `${STACK.replace("main()", "main()\nSaving: done\n 50%|█| 1/2")}\nEpoch: 3\nValueError: bad`,
    "ValueError net.py:4",
  ],
  [
    "ranks without a prefix, one behind the other",
    `${HEADER}\n  File "a.py", line 1, in <module>\n${HEADER}\n  File "b.py", line 2, in f\n    g()\n  File "a.py", line 1, in <module>
ValueError: bad\n    f()\n  File "b.py", line 2, in f\nValueError: bad`,
    "ValueError b.py:2",
    "ValueError b.py:2",
  ],
  [
    "lanes that take turns",
    `@a ${HEADER}\n@b ${HEADER}\n@a   File "a.py", line 1, in f\n@b   File "b.py", line 2, in g\n@b OSError: 2\n@a KeyError: 1`,
    "KeyError a.py:1",
    "OSError b.py:2",
  ],
  [
    "mp.spawn",
    `${HEADER}\n  File "a.py", line 1, in <module>\nException: \n\n-- Process 1 terminated with the following error:\n${STACK}\nOSError: 2`,
    "OSError net.py:4 <wrapped> Exception a.py:1",
  ],
  [
    "an old DataLoader, whose message is the worker's traceback",
    `${HEADER}\n  File "a.py", line 1, in <module>\nOSError: ${STACK}\nOSError: 2`,
    "OSError net.py:4 <wrapped> OSError a.py:1",
  ],
  [
    "an old DataLoader's KeyError, whose message is a repr",
    `${HEADER}\n  File "a.py", line 1, in <module>\nKeyError: '${STACK.replaceAll("\n", "\\n")}\\nKeyError: 2\\n'`,
    "KeyError net.py:4 <wrapped> KeyError a.py:1",
  ],
  [
    "Ray",
    `${HEADER}\n  File "a.py", line 1, in <module>
ray.exceptions.RayTaskError(OSError): ray::fit() (pid=12, ip=10.0.0.1)\n      ^^^^\n  File "b.py", line 2, in fit\n    g()\nOSError: 2`,
    "OSError b.py:2 <wrapped> ray.exceptions.RayTaskError(OSError) a.py:1",
  ],
  [
    "torchrun's summary with the tracebacks of two ranks",
    `${HEADER}\n  File "run.py", line 1, in main\nChildFailedError: \n${"=".repeat(30)}\ntrain.py FAILED\n${"-".repeat(30)}\nFailures:
[1]:\n  rank      : 1 (local_rank: 1)\n  traceback : ${STACK.replaceAll("\n", "\n  ")}\n  OSError: 2\n  \n${"-".repeat(30)}
Root Cause (first observed failure):\n[0]:\n  rank      : 0 (local_rank: 0)\n  traceback : ${STACK.replaceAll("\n", "\n  ")}
  KeyError: 1\n  \n${"=".repeat(30)}\n${STACK}\nValueError: later`,
    "ChildFailedError run.py:1 [OSError net.py:4, KeyError net.py:4]",
    "ValueError net.py:4",
  ],
  [
    "anomaly mode, whose warning has no rank",
    `graph.py:8: UserWarning: Error detected in MulBackward0. Traceback of forward call that caused the error:
  File "head.py", line 14, in forward\n    y = x.sqrt()\n (Triggered internally at anomaly_mode.cpp:1.)
@a ${HEADER}\n@a   File "a.py", line 1, in <module>\n@a RuntimeError: Function 'MulBackward0' returned nan values`,
    "RuntimeError head.py:14",
  ],
  [
    "TensorFlow, where the op's definition does not count",
    `${STACK}\ntf.errors.ResourceExhaustedError: Graph execution error:\n\nDetected at node 'a' defined at (most recent call last):
    File "build.py", line 7, in make\n      x = Dense(9)(x)\n\n    File "keras.py", line 8, in call\nNode: 'a'\nOOM when allocating [Op:__f_1]`,
    "tf.errors.ResourceExhaustedError net.py:4",
  ],
  [
    "TensorFlow 1, which repeats the message under the definition",
    `${STACK}\nInternalError: Blas GEMM launch failed\n\nCaused by op 'a', defined at:\n  File "build.py", line 7, in make\n    x = f(x)

InternalError (see above for traceback): Blas GEMM launch failed`,
    "InternalError net.py:4",
  ],
  [
    "a traced TensorFlow function",
    `${STACK}\nValueError: in user code:\n\n    File "loss.py", line 7, in call  *\n        return a - b\n\n    ValueError: Dimensions must be equal`,
    "ValueError loss.py:7 <wrapped> ValueError net.py:4",
  ],
  [
    "a traced function of TensorFlow 2.3",
    `${STACK}\nValueError: in user code:\n\n    C:\\My Work\\loss.py:7 call  *\n        return a - b\n\n    ValueError: Dimensions must be equal`,
    "ValueError loss.py:7 <wrapped> ValueError net.py:4",
  ],
  [
    "JAX, which chains an exception to its own copy",
    `${HEADER}\n  File "api.py", line 1, in f\njax._src.traceback_util.UnfilteredStackTrace: TypeError: bad

The stack trace below excludes JAX-internal frames.\nThe preceding is the original exception that occurred, unmodified.

--------------------\n\nThe above exception was the direct cause of the following exception:\n\n${STACK}\nTypeError: bad`,
    "TypeError net.py:4",
  ],
  [
    "faulthandler, by the current thread",
    `Fatal Python error: Segmentation fault\n\nCurrent thread 0x7f (most recent call first):\n  File "b.py", line 2 in g
  File "a.py", line 1 in <module>\n\nThread 0x7e (most recent call first):\n  File "threading.py", line 3 in wait`,
    "(dump) Fatal Python error b.py:2",
  ],
  [
    "C++ aborts of two workers on one line",
    "1/2 terminate called after throwing an instance of 'terminate called after throwing an instance of 'c10::Errorc10::Error' ' what(): CUDA error: x",
    "(abort) c10::Error",
  ],
  ["libc++", "libc++abi: terminating due to uncaught exception of type c10::Error: bad", "(abort) c10::Error"],
  ["an exception's line alone", "RuntimeError: mat1 and mat2 shapes cannot be multiplied", "RuntimeError"],
  ["a stack that was only printed", `Stack (most recent call last):\n  File "a.py", line 1, in f\n    g()\nDone: ok`],
  ["a header alone", `${HEADER}\nepoch 1`],
  ["a traceback inside a sample of data", `{'prompt': '${STACK.replaceAll("\n", "\\n")}\\nValueError: bad'}`],
  ["a dump on request", `Thread 0x7e (most recent call first):\n  File "a.py", line 3 in wait\nepoch 2`],
  ["a metric whose name ends in Error", "Mean Squared Error: 0.25\nError: 0.1\nMeanAbsoluteError: 0.31"],
];

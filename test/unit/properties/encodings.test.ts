import assert from "node:assert/strict";
import { decodeSource } from "../../../src/node/source-text.ts";
import { diagnoseLog } from "../../support/project.ts";

const STATEMENT = 'loss = model(batch, label="café")';
const LOG = `Traceback (most recent call last):
  File "/home/zoë/app/train.py", line 2, in <module>
    ${STATEMENT}
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
`;

const ENCODERS = {
  "UTF-8": (text) => Buffer.from(text),
  "Latin-1": (text) => Buffer.from(text, "latin1"),
  "UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

describe("encodings", () => {
  for (const [sourceEncoding, encodeSource] of Object.entries(ENCODERS)) {
    const source = decodeSource(encodeSource(`import torch\n${STATEMENT}\n`));
    it(`marks ${sourceEncoding} source as editable only if it is UTF-8`, () => {
      assert.equal(source.editable, sourceEncoding === "UTF-8");
    });
    for (const [logEncoding, encodeLog] of Object.entries(ENCODERS)) {
      it(`locates the failure of a ${logEncoding} log in ${sourceEncoding} source`, async () => {
        const [{ incident, placement }] = await diagnoseLog(encodeLog(LOG), { "train.py": source });
        const { file, start, drift } = placement.location;
        assert.deepEqual([incident.kind, file, start.line, drift], ["memory.gpu", "/work/train.py", 2, undefined]);
      });
    }
  }
});

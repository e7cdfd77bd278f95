import type { Line } from "../../stream/line.ts";
import { escapeRegExp } from "../../../text/text.ts";
import type { TracebackBuilder, TracebackFormat } from "../builder.ts";
import { abort } from "./abort.ts";
import { anomaly } from "./anomaly.ts";
import { bare } from "./bare.ts";
import { boxed } from "./boxed.ts";
import { debuggerPopup } from "./debugger.ts";
import { faulthandler } from "./faulthandler.ts";
import { group } from "./group.ts";
import { ipython } from "./ipython.ts";
import { pytest } from "./pytest.ts";
import { python } from "./python.ts";
import { rich } from "./rich.ts";

/** The first format that accepts a line parses the traceback. */
const FORMATS: readonly TracebackFormat[] = [
  python,
  debuggerPopup,
  boxed,
  group,
  rich,
  anomaly,
  faulthandler,
  abort,
  bare,
  ipython,
  pytest,
];

export const FORMAT_TRIGGERS = [...new Set(FORMATS.flatMap((format) => format.triggers))];

const ANY_TRIGGER = new RegExp(FORMAT_TRIGGERS.map(escapeRegExp).join("|"));

/** Tries only formats whose trigger is in `line`, so that prefiltering cannot change a result. */
export function openTraceback(line: Line): TracebackBuilder | undefined {
  if (!ANY_TRIGGER.test(line.text)) return undefined;
  for (const format of FORMATS) {
    const builder = format.triggers.some((trigger) => line.text.includes(trigger)) ? format.open(line) : undefined;
    if (builder) return builder;
  }
  return undefined;
}

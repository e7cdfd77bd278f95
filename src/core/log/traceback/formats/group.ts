import { addBounded, TracebackBuilder, createChain, type TracebackFormat } from "../builder.ts";
import { python } from "./python.ts";

/** A member's header opens it too, where the group's own has scrolled away. */
const HEADER = /Exception Group Traceback \(most|^\s*\| Traceback \(most/;

/** An exception group: CPython's format behind a margin, then each member. Nested groups are flattened. */
export const group: TracebackFormat = {
  triggers: ["most recent call last"],
  open: (line) => (HEADER.test(line.text) ? new TracebackBuilder(group, line) : undefined),
  read: (builder, line) => python.read(builder, line),
  stripMargin(builder, line) {
    if (/^\s*\+[-+]+ \d+ -/.test(line.text)) {
      addBounded(builder, builder.nested, createChain(new TracebackBuilder(python, line, { awaitsHeader: true }), 1));
      Object.assign(builder, { stage: "closed", quoting: "traceback" });
      return "consumed";
    }
    if (/^\s*\+-/.test(line.text)) return "consumed";
    const margin = /^\s*\|(?: |$)/.exec(line.text)?.[0];
    if (margin === undefined) {
      const continuesChain = /above exception|Traceback \(most/.test(line.text);
      if (continuesChain) builder.quoting = undefined;
      return continuesChain || line.text.trim() === "" || builder.nested.length === 0 ? line : "skipped";
    }
    return { ...line, text: line.text.slice(margin.length).replace("Exception Group Traceback", "Traceback") };
  },
};

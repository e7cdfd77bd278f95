import { captureGroups } from "../message.ts";
import * as conflicts from "./conflicts.ts";

type Explainer = (groups: string[]) => conflicts.Conflict;

const SHAPE = String.raw`\(?(?:torch\.Size\()?[[(]([\w ,?*-]{0,120})[\])]{1,3}`;

/** In a template, `@` captures a shape in brackets and `#` captures a number. */
function definePatterns(explain: Explainer, ...templates: string[]): [RegExp[], Explainer] {
  const sources = templates.map((template) => template.replaceAll("@", SHAPE).replaceAll("#", String.raw`(\d{1,15})`));
  return [sources.map((source) => new RegExp(source)), explain];
}

const CONFLICT_PATTERNS = [
  definePatterns(
    conflicts.explainMatmul,
    String.raw`shapes cannot be multiplied \((\d+x\d+) and (\d+x\d+)`,
    "size mismatch, m1: @, m2: @",
    String.raw`Matrix size-incompatible: In\[0\]: @, In\[1\]: @`,
    "same reduction dim, but got @ X @",
    String.raw`MatMul.{0,300} with input shapes: @, @`,
    "contracting dimensions to have the same shape, got @ and @",
  ),
  definePatterns(
    conflicts.explainChannels,
    "weight of size @, expected input ?@ to have # channels, but got #",
    String.raw`weight ?@, so expected input ?@ to have # channels, but got #`,
  ),
  definePatterns(
    conflicts.explainBroadcast,
    String.raw`size of tensor a \(#\) must match the size of tensor b \(#\) at non-singleton dimension #`,
    String.raw`expanded size of the tensor \(#\) must match the existing size \(#\) at non-singleton dimension #`,
  ),
  definePatterns(
    ([shape = "", size = ""]) => conflicts.explainReshape(shape, size),
    "(?:shape|size) '@' is invalid for input (?:of size|with) #",
  ),
  definePatterns(
    ([size = "", shape = ""]) => conflicts.explainReshape(shape, size),
    "cannot reshape array of size # into shape @",
    String.raw`cannot reshape array of .{0,120}\(size #\) into shape @`,
  ),
  definePatterns(conflicts.explainBatchSizes, String.raw`input batch_size \(#\) to match target batch_size \(#\)`),
  definePatterns(
    conflicts.explainTargetShape,
    "[Tt]arget size @ (?:must be the same as|that is different to the) input size @",
    String.raw`target\.shape=@, output\.shape=@`,
    "Shapes @ and @ are incompatible",
  ),
  definePatterns(
    conflicts.explainConcatenation,
    String.raw`must match except in dimension #\. (?:Expected size|Got) # (?:but got size|and) #(?: in dimension #)?`,
  ),
  definePatterns(
    conflicts.explainElementwise,
    "Incompatible shapes: @ vs\\. @",
    "broadcast together with shapes @ @",
    "shapes for broadcasting: (?:shapes=\\[)?@, @",
    "equal size, but got @ at entry \\d+ and @",
    "input array from shape @ into shape @",
    "to have the same shape, but got @ and @",
    "must be equal, but are .{0,400} with input shapes: @, @",
    "concatenating along dimension \\d+ for shapes @, @",
    "with shape @ doesn't match the broadcast shape @",
    "value tensor of shape @ cannot be broadcast to indexing result of shape @",
    "shape of the mask @ at index \\d+ does not match the shape of the indexed tensor @",
  ),
  definePatterns(
    conflicts.explainLayerInput,
    "expected shape=@, found shape=@",
    "Expected shape @, but input has incompatible shape @",
    "expected input with shape @, but got input of size ?@",
    "to have shape @ but got array with shape @",
  ),
  definePatterns(
    conflicts.explainLastAxis,
    "expected axis -1 of input shape to have value #,? but received input with shape @",
  ),
  definePatterns(conflicts.explainSampleCounts, "cardinality is ambiguous.{0,120}x'? sizes: #.{0,40}y'? sizes: #"),
  definePatterns(conflicts.explainHiddenState, "Expected hidden(?:\\[\\d\\])? size @, got @"),
];

export function parseConflict(message: string): conflicts.Conflict | undefined {
  for (const [patterns, explain] of CONFLICT_PATTERNS) {
    const groups = captureGroups(message, ...patterns);
    if (groups.length > 0) return explain(groups);
  }
  return undefined;
}

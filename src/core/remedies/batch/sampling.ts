import { containsFrame } from "../../resolve/model/frames.ts";
import { findCalls } from "../../resolve/call-sites.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";

const SAMPLES = /sampl|generat|visuali|preview|log_validation/;
const OWN_INPUT = /\brandn\(|\bpipe(?:line)?\(/;
const NO_GRADIENTS = /no_grad|inference_mode|\.eval\(\)|\bpipe(?:line)?\(/;
const SIZED_BY_DATA = /batch_?size|\bbsz?\b|loader|\.shape|\.size\(|\blen\(/i;

/** Returns advice if the run failed while sampling from noise or a prompt, which no training parameter affects. */
export async function adviseOnSampling(context: RemedyContext): Promise<RemedyCandidate[]> {
  const { query, project } = context;
  for (const file of new Set(query.frames?.map((frame) => frame.file))) {
    const functions = (await parsePython(file, project))?.findDescendants("function_definition") ?? [];
    const sampler = functions.find((one) => generatesOwnInput(one) && containsFrame(one, context));
    const name = sampler?.getField("name")?.text;
    if (name === undefined || (await receivesBatch(name, context))) continue;
    const detail = `The run failed in \`${name}\`, which makes its own input, so a smaller training batch will not help. Draw fewer or smaller samples in one call.`;
    return [{ action: "Draw fewer samples at once", detail, cost: "Sampling takes longer. Training stays as it is." }];
  }
  return [];
}

function generatesOwnInput(definition: SyntaxNode): boolean {
  if (!SAMPLES.test(definition.getField("name")?.text ?? "")) return false;
  const { text } = definition.parent?.type === "decorated_definition" ? definition.parent : definition;
  return OWN_INPUT.test(text) && NO_GRADIENTS.test(text) && !SIZED_BY_DATA.test(text);
}

async function receivesBatch(name: string, { query, project }: RemedyContext): Promise<boolean> {
  return (await findCalls([name], query, project)).some(({ text }) => SIZED_BY_DATA.test(text));
}

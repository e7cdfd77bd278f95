import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getReceiver, findArgument, getArguments, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { removeMembers, setArgument } from "../../edit/arguments.ts";
import { quoteString, replaceNode } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findDeviceArgument } from "./placement/moves.ts";

const DETAIL = "A generator samples only on its own device, and a sampler draws its indices on the default device.";
const SAMPLING_CALL = /^(?:DataLoader|random_split|\w*RandomSampler)$/;

export const generatorDevice: RemedyProvider = {
  id: "generator-device",
  description: "Creates the generator of a loader, a split or a sampling call on the device on which it is used",
  cost: "The sequence of random numbers for a seed differs between devices.",
  async propose(context) {
    const program = await context.getProgram();
    const samplers = findCalls(SAMPLING_CALL, program);
    if (context.request.cpuOperand !== "generator") return proposeCpuGenerator(samplers, program);
    const [failing] = await findFailingCalls(
      context,
      (call) => !!findArgument(call, "generator") && !!findDeviceArgument(call),
    );
    return failing ? proposeCallDevice(failing, program) : proposeDefaultDevice(samplers, program, context);
  },
};

function proposeCpuGenerator(samplers: SyntaxNode[], program: Program): RemedyCandidate[] {
  const otherUsers = program
    .getNodes("call")
    .filter((call) => !SAMPLING_CALL.test(getCalleeName(call, program)) && findDeviceArgument(call));
  const shared = otherUsers.flatMap((call) => findGenerators(call, program));
  const edits = new Map<SyntaxNode, Edit[]>();
  for (const sampler of samplers) {
    const argument = findArgument(sampler, "generator");
    for (const generator of findGenerators(sampler, program).filter((call) => getArguments(call).length > 0)) {
      // A generator that also samples on the GPU stays there, and the sampler gets its own with the same seed.
      if (argument && shared.includes(generator)) {
        const copy = `torch.Generator().manual_seed(${argument.text}.initial_seed())`;
        edits.set(argument, [replaceNode(argument, copy), ...ensureImport(argument, "torch")]);
      } else edits.set(generator, removeMembers(getArguments(generator)));
    }
  }
  return proposeEdits("Shuffle with a CPU generator", DETAIL, [...edits.values()].flat());
}

function proposeCallDevice(call: SyntaxNode, program: Program): RemedyCandidate[] {
  const device = findDeviceArgument(call);
  const [generator] = findGenerators(call, program);
  if (!device || !generator) return [];
  // The call samples on the CPU and moves the result, which keeps the generator valid for its other users.
  const keyword = device.parent;
  const edits = keyword ? removeMembers([keyword]) : [];
  const move = { ...replaceNode(call, `.to(${device.text})`), start: call.span.end };
  return proposeEdits("Sample on the generator's device, then move the result", DETAIL, [...edits, move]);
}

function proposeDefaultDevice(
  samplers: SyntaxNode[],
  program: Program,
  { incident }: RemedyContext,
): RemedyCandidate[] {
  if (findCalls(/^set_default_(?:device|tensor_type)$/, program).length === 0) return [];
  const isRandom = (call: SyntaxNode): boolean =>
    getCalleeName(call, program) !== "DataLoader" || (findArgument(call, "shuffle", 2)?.text ?? "False") !== "False";
  const edits = samplers.filter(isRandom).flatMap((call) => {
    const device = quoteString(/'mps'/.test(incident.error.text) ? "mps" : "cuda", call);
    const generators = findGenerators(call, program);
    if (generators.length > 0) return generators.flatMap((generator) => setArgument(generator, "device", device, 0));
    return setArgument(call, "generator", `torch.Generator(device=${device})`);
  });
  return proposeEdits("Create the loader's generator on the default device", DETAIL, edits);
}

/** Returns the `torch.Generator(…)` calls that `call` gets as `generator=`. */
function findGenerators(call: SyntaxNode, program: Program): SyntaxNode[] {
  return findOrigins(findArgument(call, "generator"), program, { allCallers: true })
    .flatMap(({ node }) =>
      getCalleeLastName(node) === "manual_seed" ? findOriginNodes(getReceiver(node), program) : node,
    )
    .filter((node) => node.type === "call" && getCalleeName(node, program) === "Generator");
}

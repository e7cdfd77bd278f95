import { DEFAULT_MASTER_PORT } from "../../../frameworks/pytorch.ts";
import type { Invocation } from "../../../invocation/read-invocation.ts";
import { getOptionValue, sliceWord, type ShellWord } from "../../../invocation/word.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { createWordDefinition } from "../../../resolve/model/word-definition.ts";
import { findNodes } from "../../analysis/source-nodes.ts";
import { getStringValue } from "../../../syntax/python.ts";
import { replaceStringContent } from "../../edit/splice.ts";
import { insertWordsAfter } from "../../edit/words.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { proposeForInvocations } from "../../propose/invocations.ts";
import { findDefinitions, findExpressionDefinitions } from "../../analysis/definitions.ts";
import {
  addUnconfirmed,
  addUnconfirmedToAll,
  proposeEdits,
  proposeFirst,
  proposeForEach,
  proposeValue,
} from "../../propose/candidates.ts";
import { addVariable, findVariable } from "../../propose/variables.ts";

const DETAIL = "Another process, often an earlier run of the same script, is listening on the old port.";
/** Each launcher's option. Old versions of torchrun know only the spelling with an underscore. */
const PORT_OPTIONS: Record<string, string> = {
  torchrun: "--master_port",
  deepspeed: "--master_port",
  accelerate: "--main_process_port",
};
const LAUNCHER = /torchrun|torch\.distributed\.|accelerate launch|deepspeed /;

export const changePort: RemedyProvider = {
  id: "change-port",
  description: "Uses the next port, in the launcher's option, `MASTER_PORT` or the `tcp://` address",
  preconditions: { unsafe: "Other nodes are started separately, or the log names no port for a `tcp://` address" },
  cost: "Every node must use the same port. An earlier run that holds the old one still holds its GPUs.",
  getAdvice: ({ request }) => ({
    title: "Use another rendezvous port",
    detail: `Give the launcher \`--master_port=${getNextPort(request.port)}\` before the script's name, or change \`MASTER_PORT\` where there is no launcher. ${DETAIL}`,
  }),
  async propose(context) {
    const candidates = await proposeFirst(
      () => proposeLauncherPort(context.launch, context, true),
      () => proposePortVariable(context),
      async () =>
        proposeForEach(await findDefinitions("port", context), (definition) =>
          proposeAtDefinition(definition, context),
        ),
      () => proposeAddressPort(context),
      () => proposeForInvocations(LAUNCHER, context, (launch) => proposeLauncherPort(launch, context, false)),
    );
    const { launchers, job } = context.launch;
    const nodeCount =
      getOptionValue(
        launchers.flatMap(({ options }) => options),
        "--nnodes",
        "--num_machines",
      )?.text ?? "1";
    const reason = nodeCount !== "1" && !job && "The other nodes are started separately, and must get the same port.";
    return candidates?.map((candidate) => addUnconfirmed(candidate, reason));
  },
};

/** A launcher takes its port before the script starts, unless the log shows that the script took another. */
async function proposeLauncherPort(
  launch: Invocation,
  context: RemedyContext,
  onlyIfTaken: boolean,
): Promise<RemedyCandidate[]> {
  const { request, project, query } = context;
  const launcher = launch.launchers.findLast(({ name }) => Object.hasOwn(PORT_OPTIONS, name));
  const option = launcher && PORT_OPTIONS[launcher.name];
  if (!launcher || !option) return [];
  const endpoint = getOptionValue(launcher.options, "--rdzv-endpoint");
  const given = endpoint ? getPortWord(endpoint) : getOptionValue(launcher.options, option);
  // A rendezvous without a port of its own does not read the option.
  const rendezvous = endpoint ?? getOptionValue(launcher.options, "--rdzv-backend");
  if (!given && rendezvous && rendezvous.text !== "static")
    return endpoint ? proposeEndpointPort(endpoint, context) : [];
  const port = given ? Number(given.text) : DEFAULT_MASTER_PORT;
  if (onlyIfTaken && query.frames?.length && request.port !== undefined && request.port !== port) return [];
  const definition = given && createWordDefinition(endpoint ? "--rdzv_endpoint" : option, given);
  if (given) return definition ? proposeAtDefinition(definition, context) : [];
  const word = `${option}=${getNextPort(request.port)}`;
  return [{ action: `Add ${word}`, detail: DETAIL, ...(await insertWordsAfter(launcher.word, [word], project)) }];
}

async function proposeEndpointPort(endpoint: ShellWord, context: RemedyContext): Promise<RemedyCandidate[]> {
  const definition = createWordDefinition("--rdzv_endpoint", endpoint);
  // A variable that contains the host has other uses.
  if (definition?.name !== "--rdzv_endpoint") return [];
  return proposeValue(definition, `${endpoint.text}:${getNextPort(context.request.port)}`, { detail: DETAIL }, context);
}

function getPortWord(address: ShellWord): ShellWord | undefined {
  const colon = address.text.lastIndexOf(":");
  return colon === -1 ? undefined : sliceWord(address, colon + 1);
}

async function proposePortVariable(context: RemedyContext): Promise<RemedyCandidate[]> {
  const variable = await findVariable("MASTER_PORT", context);
  if (variable?.expression && variable.value === undefined) {
    return proposeForEach(await findExpressionDefinitions(variable.expression, context), (definition) =>
      proposeAtDefinition(definition, context),
    );
  }
  if (!variable && hasMatchingFrame(context, /lightning/) && context.launch.launchers.length === 0) {
    const port = getNextPort(context.request.port);
    const added = await addVariable("MASTER_PORT", String(port), context);
    return added ? [{ ...added, action: `Set MASTER_PORT=${port}`, detail: DETAIL }] : [];
  }
  const incremented = incrementPort(variable?.value ?? "", context);
  const change = incremented && (await variable?.change(incremented.text));
  return change
    ? [{ ...change, action: `Change MASTER_PORT from ${incremented.from} to ${incremented.to}`, detail: DETAIL }]
    : [];
}

async function proposeAtDefinition(definition: ValueDefinition, context: RemedyContext): Promise<RemedyCandidate[]> {
  const incremented = incrementPort(String(definition.value), context);
  if (!incremented) return [];
  const action = `Change ${definition.name} from ${incremented.from} to ${incremented.to}`;
  const value = typeof definition.value === "number" ? incremented.to : incremented.text;
  return proposeValue(definition, value, { action, detail: DETAIL }, context);
}

async function proposeAddressPort(context: RemedyContext): Promise<RemedyCandidate[]> {
  for (const string of await findNodes("tcp://", ["string"], context)) {
    const incremented =
      getStringValue(string)?.startsWith("tcp://") && incrementPort(getStringValue(string) ?? "", context);
    if (!incremented) continue;
    const reason = context.request.port === undefined && "The log does not show that this address is the one in use.";
    const candidates = proposeEdits(`Change the port from ${incremented.from} to ${incremented.to}`, DETAIL, [
      replaceStringContent(string, incremented.text),
    ]);
    return addUnconfirmedToAll(candidates, reason);
  }
  return [];
}

/** Increments a port, or the port of an address. Returns undefined if the log names another port. */
function incrementPort(
  text: string,
  { request }: RemedyContext,
): { from: number; to: number; text: string } | undefined {
  const index = text.lastIndexOf(":") + 1;
  const from = /^\d{1,5}$/.test(text.slice(index)) ? Number(text.slice(index)) : 0;
  if (from === 0 || (request.port ?? from) !== from) return undefined;
  return { from, to: getNextPort(from), text: `${text.slice(0, index)}${getNextPort(from)}` };
}

/** Ports below 1024 need root. */
function getNextPort(port = DEFAULT_MASTER_PORT): number {
  return port < 1024 || port >= 65535 ? DEFAULT_MASTER_PORT + 1 : port + 1;
}

import { ALLOCATOR_VARIABLES } from "../../../frameworks/pytorch.ts";
import { filterTruthy } from "../../../rules/evidence.ts";
import { findPathsContaining } from "../../../resolve/model/source-files.ts";
import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { addVariable, canRerun, findVariable, getRestartNote, type Variable } from "../../propose/variables.ts";

const OPTION = "expandable_segments:True";
const CUDA_IPC = /\b(?:from|import) (?:vllm|sglang)\b|use_vllm|\.share_memory_?\(/;
const DETAIL = "The allocator can then grow a block in place, so memory that is reserved but split up becomes usable.";

export const expandableSegments: RemedyProvider = {
  id: "expandable-segments",
  description: "Adds `expandable_segments:True` to the allocator's variable, before `torch` is imported",
  preconditions: {
    omitted: "It is on, or the backend is `cudaMallocAsync`",
    unsafe: "On ROCm, and with vLLM or shared CUDA memory",
  },
  cost: "It frees no memory that is in use. It needs PyTorch 2.1, does nothing on native Windows, and can break the sharing of CUDA tensors between processes.",
  getAdvice: (context) => ({
    title: `Set ${getDefaultVariableName(context)}=${OPTION}`,
    detail: `${DETAIL} Set it before \`torch\` is imported, after a comma if the variable has other options.`,
  }),
  async propose(context) {
    const variable = await findAllocatorVariable(context);
    const name = variable?.name ?? getDefaultVariableName(context);
    const options = (variable?.value ?? "").split(",").filter((option) => option.trim() !== "");
    if (options.some((option) => option.replaceAll(" ", "") === OPTION)) return undefined;
    const value = [...options.filter((option) => !option.includes("expandable_segments")), OPTION].join(",");
    // Options that are computed cannot be merged, and the other allocator has no segments.
    if (variable && (variable.value === undefined || !/^[\w:.,[\]> ]*$/.test(value))) return [];
    if (value.includes("cudaMallocAsync")) return undefined;
    const change = (await variable?.change(value)) ?? (await addVariable(name, value, context));
    const unconfirmed = await listUnconfirmedPreconditions(context);
    if (change)
      return [{ ...change, action: `Set ${name}=${value}`, detail: DETAIL + getRestartNote(change), unconfirmed }];
    const rerun = { action: `Rerun with ${name}=${value}`, detail: DETAIL, env: { [name]: value }, unconfirmed };
    return canRerun(context) ? [rerun] : [];
  },
};

async function listUnconfirmedPreconditions(context: RemedyContext): Promise<string[]> {
  const { request, query, project } = context;
  const sharesMemory =
    hasMatchingFrame(context, /\/(?:vllm|sglang)\//) ||
    (await findPathsContaining(CUDA_IPC, query, project)).length > 0;
  return filterTruthy([
    request.rocm && "The log does not show that this ROCm build supports expandable segments.",
    sharesMemory &&
      "The run may share CUDA memory between processes or use vLLM's memory pool, which can reject expandable segments.",
  ]);
}

async function findAllocatorVariable(context: RemedyContext): Promise<Variable | undefined> {
  return (await Promise.all(ALLOCATOR_VARIABLES.map((name) => findVariable(name, context)))).find(
    (variable) => variable,
  );
}

function getDefaultVariableName({ request }: RemedyContext): string {
  return request.rocm ? ALLOCATOR_VARIABLES[1] : ALLOCATOR_VARIABLES[0];
}

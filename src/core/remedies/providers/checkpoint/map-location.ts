import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import { quoteString } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "The tensors then load into host memory, whichever device they were saved from.";
const LOADERS = ["load_from_checkpoint", "load_state_dict_from_url", "load_url"];

export const mapLocation: RemedyProvider = {
  id: "map-location",
  description: 'Passes `map_location="cpu"`',
  preconditions: { unsafe: "The run had no GPU, and the script uses CUDA unconditionally" },
  cost: "Loaded tensors must be moved to the device afterwards. If this machine should have a GPU, that fault remains.",
  getAdvice: () => ({ title: 'Pass map_location="cpu" to torch.load', detail: DETAIL }),
  async propose(context) {
    const calls = await findFailingCalls(context, acceptsMapLocation);
    const edits = calls.flatMap((call) => {
      const position = getCalleeLastName(call) === "load" ? 1 : undefined;
      const onCpu = /^(?:torch\.device\()?["']cpu["']\)?$/.test(
        findArgument(call, "map_location", position)?.text ?? "",
      );
      return onCpu ? [] : setArgument(call, "map_location", quoteString("cpu", call), position);
    });
    if (calls.length > 0 && edits.length === 0) return undefined;
    const needsGpu =
      context.incident.error.text.includes("is_available() is False") && calls.some(({ root }) => requiresCuda(root));
    return proposeEdits(
      'Set map_location="cpu"',
      DETAIL,
      edits,
      needsGpu && "The script uses CUDA unconditionally, and this run had no GPU.",
    );
  },
};

/** `pickle.load` can fail in the same way, and has no such argument. */
function acceptsMapLocation(call: SyntaxNode): boolean {
  return (
    /^(?:torch|th|T)(?:\.jit)?\.load$/.test(call.getField("function")?.text ?? "") ||
    LOADERS.includes(getCalleeLastName(call))
  );
}

/** Returns whether the module moves data to CUDA outside any condition. */
function requiresCuda(root: SyntaxNode): boolean {
  return root
    .findDescendants("call")
    .filter(
      (call) =>
        getCalleeLastName(call) === "cuda" ||
        (getCalleeLastName(call) === "to" && /^\(["']cuda/.test(call.getField("arguments")?.text ?? "")),
    )
    .some((call) => !call.findAncestor("if_statement", "conditional_expression"));
}

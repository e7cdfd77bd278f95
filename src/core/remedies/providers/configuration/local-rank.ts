import { findCalls } from "../../../resolve/flow/queries.ts";
import { listOptions } from "../../../resolve/python/options.ts";
import { findArgument, findKeywordArgument, getPositionalArguments } from "../../../syntax/python.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { removeMembers } from "../../edit/arguments.ts";
import { insertLinesAbove, insertText, quoteString, replaceNode } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const LOCAL_RANK_FLAG = /^--local[-_]rank$/;

export const localRank: RemedyProvider = {
  id: "local-rank",
  description: "Accepts the launcher's spelling of `--local-rank`, or defaults the option to `LOCAL_RANK`",
  preconditions: { unsafe: "The option is required, and the command shows no launcher that sets `LOCAL_RANK`" },
  cost: "None.",
  async propose(context) {
    const program = await context.getProgram();
    const rejectedFlag = context.request.unknownNames?.find((name) => LOCAL_RANK_FLAG.test(name));
    const option = program.modules
      .flatMap(listOptions)
      .find(({ flags }) => flags.some((flag) => LOCAL_RANK_FLAG.test(flag)));
    const [action, detail] = [`Accept ${rejectedFlag}`, "The launcher passes this flag to each process."];
    if (!option) {
      const [call] = findCalls(/^parse_args$/, program).filter(
        (node) => node.getField("function")?.getField("object")?.type === "identifier",
      );
      const statement = call && getEnclosingStatement(call);
      if (!call || !statement || !rejectedFlag) return [];
      const parser = call.getField("function")?.getField("object")?.text;
      const line = `${parser}.add_argument(${quoteString(rejectedFlag, call)}, type=int, default=0)`;
      return proposeEdits(action, detail, [insertLinesAbove(call.source, statement.start, [line])]);
    }

    const { call, flags } = option;
    const lastFlag = getPositionalArguments(call).at(-1);
    const addSpelling = (flag: string): Edit[] =>
      lastFlag && !flags.includes(flag) ? [insertText(call.source, lastFlag.end, `, ${quoteString(flag, call)}`)] : [];
    if (rejectedFlag) return proposeEdits(action, detail, addSpelling(rejectedFlag));
    const required = findKeywordArgument(call, "required");
    if (!required) return [];
    const { launchers } = context.run.invocation;
    // `torch.distributed.launch` passes `--local-rank`, which argparse rejects once the required option is satisfied.
    const passesFlag = launchers.some(({ word }) => word.text.includes("distributed.launch"));
    if (passesFlag && !flags.includes("--local-rank"))
      return proposeEdits("Accept --local-rank", detail, addSpelling("--local-rank"));
    const value = `int(os.environ.get(${quoteString("LOCAL_RANK", call)}, 0))`;
    const oldDefault = findArgument(call, "default");
    const edits = oldDefault
      ? [replaceNode(oldDefault, value), ...removeMembers([required])]
      : [replaceNode(required, `default=${value}`)];
    const hasLauncher = launchers.some(({ name }) => /^(?:torchrun|accelerate|deepspeed)$/.test(name));
    return proposeEdits(
      "Read the local rank from LOCAL_RANK",
      "`torchrun` sets this environment variable and passes no flag.",
      [...edits, ...ensureImport(call, "os")],
      !hasLauncher && "The command shows no launcher that sets `LOCAL_RANK`, so every process would get rank 0.",
    );
  },
};

import { TRAINING_ARGUMENTS_CLASS_NAMES } from "../../frameworks/transformers.ts";
import { getOptionValue } from "../../invocation/word.ts";
import { findCalls } from "../../resolve/call-sites.ts";
import { setArgument } from "../edit/arguments.ts";
import { insertWordsAfter } from "../edit/words.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { hasMatchingFrame } from "../analysis/failing-code.ts";
import { proposeEdits } from "./candidates.ts";

/** Sets one of Transformers' training arguments: in the call that makes them, or else among the script's flags. */
export async function proposeTrainingArgument(
  name: string,
  value: string,
  detail: string,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const { query, project, launch } = context;
  const [call] = await findCalls(TRAINING_ARGUMENTS_CLASS_NAMES, query, project);
  if (call) return proposeEdits(`Set ${name}=${value}`, detail, setArgument(call, name, value));
  const last = launch.args.at(-1);
  if (!last || getOptionValue(launch.args, `--${name}`) || !(await parsesTrainingFlags(context))) return [];
  const json = value.replace(/\b(?:True|False)(?=\})/, (word) => word.toLowerCase()).replaceAll("'", '"');
  return [{ action: `Add --${name} ${json}`, detail, ...(await insertWordsAfter(last, [`--${name}`, json], project)) }];
}

async function parsesTrainingFlags(context: RemedyContext): Promise<boolean> {
  const { query, project, launch } = context;
  if (!hasMatchingFrame(context, /transformers\/trainer/)) return false;
  const calls = async (name: string): Promise<boolean> => (await findCalls([name], query, project)).length > 0;
  // TRL lets flags override its file. Transformers reads either flags or a file.
  if (getOptionValue(launch.args, "--config") && (await calls("TrlParser"))) return true;
  return !!getOptionValue(launch.args, "--output_dir") && ((await calls("HfArgumentParser")) || calls("TrlParser"));
}

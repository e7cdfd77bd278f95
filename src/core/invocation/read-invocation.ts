import { getBaseName } from "../workspace/paths.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { createEmptyInvocation, interpretCommand } from "./interpret.ts";
import type { Invocation } from "./invocation.ts";

export type { Invocation, Launcher } from "./invocation.ts";

/** Returns the invocation of the training program. If the command starts several programs, `script` selects one. */
export async function readInvocation(run: RunContext, context: AnalysisContext, script?: string): Promise<Invocation> {
  const [best] = await readInvocations(run, context, script);
  return best ?? createEmptyInvocation(run, context);
}

/** Returns every program that the command starts, in order. */
export function readAllInvocations(run: RunContext, context: AnalysisContext): Promise<Invocation[]> {
  return context.memoize(`invocations ${JSON.stringify([run.command, run.cwd, run.env])}`, () =>
    interpretCommand(run, context),
  );
}

/**
 * Returns every invocation of the training program, in order. A script may run it several times with different flags.
 */
export async function readInvocations(
  run: RunContext,
  context: AnalysisContext,
  script?: string,
): Promise<Invocation[]> {
  const invocations = await readAllInvocations(run, context);
  const getRank = (invocation: Invocation): number => {
    const name = getBaseName(invocation.script ?? invocation.module ?? invocation.executable?.text ?? "");
    if (script !== undefined && invocation.script === script) return 16;
    const isPython = invocation.script !== undefined || invocation.module !== undefined;
    return (isPython ? 4 : 0) + (/train|finetune|fit/i.test(name) ? 2 : 0) + (invocation.launchers.length > 0 ? 1 : 0);
  };
  const [best] = invocations.toSorted((a, b) => getRank(b) - getRank(a) || b.args.length - a.args.length);
  return invocations.filter(
    (invocation) => best && getRank(invocation) === getRank(best) && invocation.script === best.script,
  );
}

import type { LossTrend } from "../rules/learning/loss-trend.ts";
import { loadProgram, type Program } from "../resolve/flow/program.ts";
import { findLearningRates, findMaskedLabels } from "../resolve/flow/training-inputs.ts";
import { findMissingStep, findMissingZeroGrad } from "../resolve/flow/training-loop.ts";
import type { RunQuery } from "../resolve/model/definition.ts";
import { getInvocationContext } from "../resolve/model/invocation-context.ts";
import { resolveExpression } from "../resolve/resolve-parameter.ts";
import { createRunModel } from "../resolve/run-model.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";

/** A defect in the source that explains a loss trend. */
export interface SourceCause {
  /** A clause for the title, without backticks. */
  summary: string;
  explanation: string;
}

interface CauseQuery {
  trend: LossTrend["type"];
  query: RunQuery;
  project: AnalysisContext;
}

interface CauseFinder extends SourceCause {
  trends: LossTrend["type"][];
  findNode(program: Program, causeQuery: CauseQuery): Promise<SyntaxNode | undefined> | SyntaxNode | undefined;
}

const CAUSE_FINDERS: CauseFinder[] = [
  {
    trends: ["flat"],
    summary: "optimizer.step() is never called",
    explanation: "`backward()` computes the gradients, but no `step()` applies them, so the weights never change.",
    findNode: (program) => findMissingStep(program)?.backwardCalls[0],
  },
  {
    trends: ["exploding", "flat"],
    summary: "zero_grad() is not called between steps",
    explanation: "Without `zero_grad()`, each step applies the sum of the gradients of all earlier batches.",
    findNode: (program) => findMissingZeroGrad(program)?.backwardCalls[0],
  },
  {
    trends: ["exploding", "flat"],
    summary: "the learning rate is far too high",
    explanation: "The learning rate is at least 100 times the typical value for this optimizer.",
    findNode: findExcessiveRate,
  },
  {
    trends: ["zero"],
    summary: "every label is masked",
    explanation: "This expression sets every label to -100, which the loss ignores.",
    findNode: (program) => findMaskedLabels(program)[0]?.labels,
  },
];

/** Returns the first defect in the source of the run `query` that explains `trend`, with its location. */
export async function findSourceCause(
  trend: LossTrend["type"],
  query: RunQuery,
  project: AnalysisContext,
): Promise<{ cause: SourceCause; node: SyntaxNode } | undefined> {
  const program = await loadProgram(await getInvocationContext(query, project));
  for (const finder of CAUSE_FINDERS.filter(({ trends }) => trends.includes(trend))) {
    const node = await finder.findNode(program, { trend, query, project });
    if (node) return { cause: { summary: finder.summary, explanation: finder.explanation }, node };
  }
  return undefined;
}

async function findExcessiveRate(
  program: Program,
  { trend, query, project }: CauseQuery,
): Promise<SyntaxNode | undefined> {
  const model = await createRunModel(query, project);
  for (const { argument, range } of findLearningRates(program)) {
    const resolution = await resolveExpression(model, argument);
    const minimumRate = trend === "flat" ? range.stalling : range.excessive;
    if (resolution.status === "resolved" && !resolution.definition.isDerived && Number(resolution.value) >= minimumRate)
      return argument;
  }
  return undefined;
}

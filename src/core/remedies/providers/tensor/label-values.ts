import {
  CLASSIFICATION_DATASETS,
  FRACTIONAL_OPERATIONS,
  INTEGER_OPERATIONS,
  ROUNDING_OPERATIONS,
} from "../../../frameworks/pytorch.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { isIndex, type Origin, type Visit } from "../../../resolve/flow/trace.ts";
import { findArgument, getArguments, getCalleeLastName, getLastName, getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findMutation, findOccurrences } from "./references.ts";

export type ValueDomain = "integer" | "fractional" | "unknown";

const SKLEARN_CLASSIFICATION_DATASET =
  /^(?:load_(?:iris|wine|digits|breast_cancer)|make_(?:classification|blobs|moons|circles))$/;
const MAX_TRACE_COUNT = 100;
const SOFT_LABEL_NAME = /smooth|soft|mixup|cutmix|^lam$|prob(?:s|a|abilit\w{1,3})?$/i;

/** Returns whether the values of `expression` are whole numbers, judging by its origins and by in-place writes. */
export function inferValueDomain(expression: SyntaxNode, program: Program): ValueDomain {
  const active = new Set<SyntaxNode>();
  let traceCount = 0;

  function inferAll(...nodes: (SyntaxNode | undefined)[]): ValueDomain {
    return mergeDomains(nodes.map(inferExpression));
  }

  function inferExpression(node: SyntaxNode | undefined): ValueDomain {
    if (!node || ++traceCount > MAX_TRACE_COUNT) return "unknown";
    // A cycle through a loop adds no value that its other writes do not.
    if (active.has(node)) return "integer";
    active.add(node);
    const origins = findOrigins(node, program, { throughTensorOperations: true, allCallers: true });
    const domain = mergeDomains(origins.map(inferOrigin));
    active.delete(node);
    return domain;
  }

  function inferOrigin({ visits, chain, isTruncated }: Origin): ValueDomain {
    // The trace continues through a cast such as `.long()`, which already makes the values whole.
    const castIndex = visits.findIndex(
      ({ node }) => node.type === "call" && INTEGER_OPERATIONS.has(getCalleeLastName(node)),
    );
    const path = castIndex === -1 ? visits : visits.slice(0, castIndex + 1);
    const last = path.at(-1);
    const source = last && !isTruncated ? inferSource(last) : "unknown";
    const isSoftByName = chain.some((node) => SOFT_LABEL_NAME.test(getLastName(node.getField("function") ?? node)));
    return mergeDomains([
      source === "unknown" && isSoftByName ? "fractional" : source,
      ...path.flatMap(inferMutations),
    ]);
  }

  function inferMutations({ node, accesses }: Visit): ValueDomain[] {
    if (!["identifier", "attribute"].includes(node.type) || !accesses.every(isIndex)) return [];
    return findOccurrences(node)
      .flatMap((occurrence) => findMutation(occurrence) ?? [])
      .filter((mutation) => !mutation.contains(node))
      .map((mutation) => {
        const domain = inferAll(...(mutation.type === "call" ? getArguments(mutation) : [mutation.getField("right")]));
        return domain === "integer" && mutation.type !== "assignment" ? "unknown" : domain;
      });
  }

  function inferSource({ node, accesses }: Visit): ValueDomain {
    const literal = getLiteralValue(node);
    if (typeof literal === "number") return Number.isInteger(literal) ? "integer" : "fractional";
    // `.values` converts a pandas column to an array.
    if (accesses[0] === "values") return inferSource({ node, accesses: accesses.slice(1) });
    if (accesses[0] === "cat" && accesses[1] === "codes") return "integer";
    if (node.type === "call" && isClassIndexSource({ node, accesses }, program)) return "integer";
    if (!accesses.every(isIndex)) return "unknown";
    if (node.type === "comparison_operator") return "integer";
    if (node.type === "list" || node.type === "tuple") return inferAll(...node.children);
    if (node.type === "unary_operator") return inferAll(node.children.at(-1));
    if (node.type === "call") return inferCall({ node, accesses });
    if (node.type !== "binary_operator") return "unknown";
    const operator = node.getField("operator")?.text;
    if (operator === "//") return "integer";
    const domain = inferAll(node.getField("left"), node.getField("right"));
    // A quotient of integers can be whole, as in `mask / 255`.
    return domain === "integer" && (operator === "/" || operator === "**") ? "unknown" : domain;
  }

  function inferCall({ node: call, accesses }: Visit): ValueDomain {
    const name = getCalleeLastName(call);
    if (CLASSIFICATION_DATASETS.has(name))
      return accesses[1] === "1" && !findArgument(call, "target_transform") ? "integer" : "unknown";
    if (INTEGER_OPERATIONS.has(name) || ROUNDING_OPERATIONS.has(name)) return "integer";
    if (FRACTIONAL_OPERATIONS.has(name)) return "fractional";
    const values = getArguments(call).map((node) => (node.type === "keyword_argument" ? node.getField("value") : node));
    if (/^(?:choice|repeat|tile)$/.test(name)) return inferAll(values[0]);
    if (name === "map") {
      const [mapping, other] = findOrigins(values[0], program).map(({ node }) => node);
      const isLiteral = mapping?.type === "dictionary" && !other;
      return isLiteral ? inferAll(...mapping.children.map((pair) => pair.getField("value"))) : "unknown";
    }
    if (name === "where") return inferAll(...values.slice(1));
    if (name !== "clamp" && name !== "clip") return "unknown";
    const receiver = call.getField("function")?.getField("object");
    return /^(?:torch|numpy|np)$/.test(getQualifiedName(receiver, program) ?? "")
      ? inferAll(...values)
      : inferAll(receiver, ...values);
  }

  return inferExpression(expression);
}

/** Returns whether the visited value is the class indices of an encoder or a dataset of scikit-learn or pandas. */
function isClassIndexSource({ node: call, accesses: [access] }: Visit, program: Program): boolean {
  const name = getCalleeLastName(call);
  if (SKLEARN_CLASSIFICATION_DATASET.test(name)) return access === "target" || access === "1";
  if (name === "factorize") return access === "0";
  const encoders = name.endsWith("transform")
    ? findOrigins(call.getField("function")?.getField("object"), program)
    : [];
  return name === "index" || encoders.some(({ node }) => getCalleeLastName(node) === "LabelEncoder");
}

function mergeDomains(domains: ValueDomain[]): ValueDomain {
  if (domains.includes("fractional")) return "fractional";
  return domains.length > 0 && !domains.includes("unknown") ? "integer" : "unknown";
}

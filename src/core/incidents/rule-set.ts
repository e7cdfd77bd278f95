import type { Rule } from "../rules/rule.ts";
import { RULES } from "../rules/rules.ts";
import { createCustomRule } from "../rules/custom-rule.ts";
import type { TeamRule } from "../config/config.ts";
import { escapeRegExp } from "../text/text.ts";
import { FILE_HEADER_TRIGGER } from "./log-groups.ts";
import { NAN_TRIGGERS } from "./nan-detector.ts";
import { PROMPT_TRIGGERS } from "./prompt.ts";
import { REPORT_TRIGGERS } from "./reported-error.ts";

/** The active rules, and the trigger literals that select a line for classification. */
export interface CompiledRuleSet {
  rules: readonly Rule[];
  triggers: string[];
  /** Each pattern matches one group of the triggers, as the line prefilter does. */
  failure: RegExp;
  contextLine: RegExp;
  interrupt: RegExp;
  nan: RegExp;
  boundary: RegExp;
}

const INTERRUPT_TRIGGERS = [
  "KeyboardInterrupt",
  "SIGINT death signal",
  "Received 2 death signal",
  "forcing job termination",
];

let builtInRuleSet: CompiledRuleSet | undefined;

export function getRuleSet(customRules: readonly TeamRule[]): CompiledRuleSet {
  return customRules.length === 0
    ? (builtInRuleSet ??= compileRules(RULES))
    : compileRules([...customRules.map(createCustomRule), ...RULES]);
}

function compileRules(rules: readonly Rule[]): CompiledRuleSet {
  const contextTriggers = rules.flatMap((rule) => [...rule.triggers, ...rule.contextTriggers]);
  const failures = [...contextTriggers, ...REPORT_TRIGGERS, ...INTERRUPT_TRIGGERS];
  const boundaries = [...PROMPT_TRIGGERS, FILE_HEADER_TRIGGER];
  return {
    rules,
    triggers: [...new Set([...failures, ...NAN_TRIGGERS, ...boundaries])],
    failure: compileLiterals(failures),
    contextLine: compileLiterals(contextTriggers),
    interrupt: compileLiterals(INTERRUPT_TRIGGERS),
    nan: compileLiterals(NAN_TRIGGERS),
    boundary: compileLiterals(boundaries),
  };
}

function compileLiterals(literals: readonly string[]): RegExp {
  const sources = [...new Set(literals)].map((literal) =>
    // The prefilter matches a short word only as a whole word.
    /^[a-z]{3,4}$/i.test(literal) ? `\\b${literal}\\b` : escapeRegExp(literal),
  );
  return new RegExp(sources.join("|"));
}

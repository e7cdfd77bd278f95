import { createDirectory } from "./create-directory.ts";
import { keepColumns } from "./keep-columns.ts";
import { labelColumn } from "./label-column.ts";
import { localRank } from "./local-rank.ts";
import { loraTargets } from "./lora-targets.ts";
import { matchStrategies } from "./match-strategies.ts";
import { optionalResume } from "./optional-resume.ts";
import { padToken } from "./pad-token.ts";
import { parseNumber } from "./parse-number.ts";
import { renameConfigOption } from "./rename-config-option.ts";
import { renameFlag } from "./rename-flag.ts";
import { renameKey } from "./rename-key.ts";
import { renameMetric } from "./rename-metric.ts";
import { renameOverride } from "./rename-override.ts";
import { renameTarget } from "./rename-target.ts";
import { unwrapModel } from "./unwrap-model.ts";

export const configuration = {
  "rename-override": renameOverride,
  "rename-config-option": renameConfigOption,
  "rename-target": renameTarget,
  "rename-flag": renameFlag,
  "rename-key": renameKey,
  "rename-metric": renameMetric,
  "parse-number": parseNumber,
  "create-directory": createDirectory,
  "local-rank": localRank,
  "unwrap-model": unwrapModel,
  "pad-token": padToken,
  "lora-targets": loraTargets,
  "keep-columns": keepColumns,
  "label-column": labelColumn,
  "match-strategies": matchStrategies,
  "optional-resume": optionalResume,
};

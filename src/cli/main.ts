#!/usr/bin/env node
import { CommanderError } from "commander";
import { getInheritedDescriptors } from "../node/command/inherited-descriptors.ts";
import { UserError, describeError } from "../service/errors.ts";
import { printWarning } from "./output/style.ts";
import { buildProgram } from "./program.ts";

const USAGE_ERROR_STATUS = 2;

// `run` passes these to its command. They are recorded before the standard streams open descriptors of their own.
getInheritedDescriptors();

// A failed write is reported by whatever was writing.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

buildProgram((status) => (process.exitCode = status))
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR_STATUS;
      return;
    }
    printWarning(error instanceof UserError ? error.message : `internal error: ${describeError(error)}`);
    process.exitCode = error instanceof UserError ? error.status : USAGE_ERROR_STATUS;
  });

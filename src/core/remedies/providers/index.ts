import type { RemedyId } from "../../rules/remedy-request.ts";
import type { RemedyProvider } from "../model/provider.ts";
import { api } from "./api/index.ts";
import { autograd } from "./autograd/index.ts";
import { checkpoint } from "./checkpoint/index.ts";
import { configuration } from "./configuration/index.ts";
import { dataloader } from "./dataloader/index.ts";
import { debug } from "./debug/index.ts";
import { devices } from "./devices/index.ts";
import { distributed } from "./distributed/index.ts";
import { labels } from "./labels/index.ts";
import { learning } from "./learning/index.ts";
import { memory } from "./memory/index.ts";
import { precision } from "./precision/index.ts";
import { scheduler } from "./scheduler/index.ts";
import { shapes } from "./shapes/index.ts";
import { tensor } from "./tensor/index.ts";

/** The providers of each directory, in the order of the reference in docs/fixes.md. */
export const PROVIDER_FAMILIES = {
  memory,
  precision,
  devices,
  distributed,
  dataloader,
  checkpoint,
  shapes,
  labels,
  configuration,
  tensor,
  api,
  autograd,
  learning,
  debug,
  scheduler,
};

export const PROVIDERS: Record<RemedyId, RemedyProvider> = {
  ...memory,
  ...precision,
  ...devices,
  ...distributed,
  ...dataloader,
  ...checkpoint,
  ...shapes,
  ...labels,
  ...tensor,
  ...api,
  ...autograd,
  ...learning,
  ...configuration,
  ...debug,
  ...scheduler,
};

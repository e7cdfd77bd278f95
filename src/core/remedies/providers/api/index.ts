import { unifyLightningImports } from "./unify-lightning-imports.ts";
import { updateApi } from "./update-api.ts";

export const api = {
  "update-api": updateApi,
  "unify-lightning-imports": unifyLightningImports,
};

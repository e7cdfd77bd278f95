import type { RemedyProvider } from "../../model/provider.ts";
import { addVariable, findVariable, getRestartNote } from "../../propose/variables.ts";

const [NAME, VALUE] = ["CUBLAS_WORKSPACE_CONFIG", ":4096:8"];
const DETAIL = "With a fixed workspace, cuBLAS gives the same result in every run.";

export const cublasWorkspace: RemedyProvider = {
  id: "cublas-workspace",
  description: `Sets \`${NAME}=${VALUE}\` before CUDA starts`,
  cost: "cuBLAS takes about 24 MiB more GPU memory.",
  async propose(context) {
    const variable = await findVariable(NAME, context);
    if (variable?.value === VALUE) return [];
    const change = await (variable ? variable.change(VALUE) : addVariable(NAME, VALUE, context));
    return change ? [{ ...change, action: `Set ${NAME}=${VALUE}`, detail: DETAIL + getRestartNote(change) }] : [];
  },
};

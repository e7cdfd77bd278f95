import { readAllInvocations } from "../../../invocation/read-invocation.ts";
import { getBaseName } from "../../../workspace/paths.ts";
import { insertWordsAfter, removeWords } from "../../edit/words.ts";
import { combineChanges, type RemedyProvider } from "../../model/provider.ts";

const ARCHITECTURE_FLAG = /^(?:-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code)(?:=|$)/;

export const nativeArchitecture: RemedyProvider = {
  id: "native-architecture",
  description: "Replaces the architecture flags of the run's `nvcc` commands with `-arch=native`",
  preconditions: { omitted: "The run does not call `nvcc`, or PyTorch's own build lacks the architecture" },
  cost: "It needs CUDA 11.6 or later, and the binary runs only on the kind of GPU that the compiling machine has.",
  async propose({ query, project }) {
    const invocations = await readAllInvocations(query.run, project);
    const changes = [];
    for (const { executable, args } of invocations) {
      if (!executable || getBaseName(executable.text) !== "nvcc" || args.some(({ text }) => text.endsWith("native")))
        continue;
      const flags = [...args.entries()].filter(([, { text }]) => ARCHITECTURE_FLAG.test(text));
      if (flags.length === 0) continue;
      for (const [index, flag] of flags) {
        const value = /^[\w-]+=/.test(flag.text) ? flag : args[index + 1];
        const removal = value && (await removeWords(flag, value, project));
        if (!removal) return [];
        changes.push(removal);
      }
      changes.push(await insertWordsAfter(executable, ["-arch=native"], project));
    }
    const detail = "`nvcc` compiles this kernel only for other GPU architectures.";
    return changes.length > 0 ? [{ ...combineChanges(...changes), action: "Compile with -arch=native", detail }] : [];
  },
};

import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument, getPositionalArguments, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findRoot, isAbsolute, isInside, normalize, resolve } from "../../../workspace/paths.ts";
import { findFailingCalls, getEnclosingStatement } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { insertLinesAbove, quoteString, replaceNode, startsLine } from "../../edit/splice.ts";
import { addImport, ensureImport } from "../../edit/statements.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

/** The functions that write a file, with the keyword and position of their path. The first match applies. */
const WRITERS: [callee: RegExp, keyword: string, position?: number][] = [
  [/^torch\.(?:jit\.)?save$/, "f", 1],
  [/^torch\.onnx\.export$/, "f", 2],
  [/^(?:joblib\.dump|safetensors\.\w+\.save_(?:file|model)|torchvision\.utils\.save_image)$/, "filename", 1],
  [/^omegaconf\.OmegaConf\.save$|^accelerator\.save$/, "f", 1],
  [/^shutil\.copy(?:file|2)?$/, "dst", 1],
  [/^logging\.basicConfig$/, "filename"],
  [
    /(?:^|\.)(?:save(?:z|z_compressed|txt|fig)?|to_(?:csv|json|parquet|pickle|excel)|imsave|\w*FileHandler)$/,
    "filename",
    0,
  ],
];
const LITERAL_DIRECTORY = /^([\w./-]+)\/[^/]+$/;

export const createDirectory: RemedyProvider = {
  id: "create-directory",
  description: "Creates the parent directory before the statement that writes a file",
  preconditions: {
    omitted: "The statement reads the file, or the path starts with `~`",
    unsafe: "The path is absolute, and outside the workspace and `/tmp`",
  },
  cost: "A mistyped output path is then created instead of reported.",
  async propose(context) {
    const { unknownName: path = "" } = context.request;
    if (path.startsWith("~")) return [];
    const program = await context.getProgram();
    const failingCalls = await findFailingCalls(context, () => true);
    const failing = failingCalls.find((call) => createParent(call, program).length > 0);
    if (!failing) return [];
    const edits = [failing, ...(await findOtherWriters(failing, context))].flatMap((call) =>
      createParent(call, program),
    );
    const isExternal =
      isAbsolute(path) && !path.startsWith("/tmp/") && !findRoot(context.project.workspace.roots, normalize(path));
    return proposeEdits(
      "Create the output directory",
      "Writing a file does not create its parent directories.",
      edits,
      isExternal && "The path may belong to another machine, or to a volume that is not mounted.",
    );
  },
};

/** Returns the first write into each further constant directory that neither exists nor is created by the program. */
async function findOtherWriters(failing: SyntaxNode, context: RemedyContext): Promise<SyntaxNode[]> {
  const [program, files] = [await context.getProgram(), await context.project.listFiles()];
  if (findCalls(/^(?:mkdir|makedirs)$/, program).length > 0) return [];
  const calls = [failing, ...program.getNodes("call")];
  const directories = calls.map((call) => evaluateDirectory(findWrittenPath(call, program), program));
  return calls.filter((_, index) => {
    const directory = directories[index];
    if (index === 0 || directory === undefined || directories.indexOf(directory) !== index || isAbsolute(directory))
      return false;
    return !files.some((file) => isInside(resolve(context.run.invocation.cwd, directory), file));
  });
}

function evaluateDirectory(path: SyntaxNode | undefined, program: Program): string | undefined {
  const joined = path?.getField("function")?.text === "os.path.join" ? getPositionalArguments(path)[0] : undefined;
  const [origin, other] = findOriginNodes(joined ?? path, program);
  const text = other ? undefined : getStringValue(origin);
  return joined ? text : LITERAL_DIRECTORY.exec(text ?? "")?.[1];
}

function createParent(call: SyntaxNode, program: Program): Edit[] {
  const callee = call.getField("function");
  if (callee?.text === "os.mkdir") return [replaceNode(callee, "os.makedirs")];
  if (getCalleeName(call, program) === "mkdir") return setArgument(call, "parents", "True", 1);
  const [path, inner] = [findWrittenPath(call, program), getEnclosingStatement(call)];
  // The body of `if is_best: save(…)` shares its line with the condition.
  const statement =
    inner && !startsLine(inner) && inner.parent?.parent?.type === "if_statement" ? inner.parent.parent : inner;
  const isRepeatable = !call.findAncestor("lambda", "list_comprehension") && !path?.text.includes("\n");
  if (!path || !statement || !startsLine(statement) || !isRepeatable) return [];
  const insert = (line: string): Edit => insertLinesAbove(statement.source, statement.start, [line]);
  const directory = getDirectoryExpression(path);
  if (directory !== undefined)
    return [insert(`os.makedirs(${directory}, exist_ok=True)`), ...ensureImport(statement, "os")];
  const isPath = findOriginNodes(path, program).every(
    (origin) =>
      origin.getField("operator")?.text === "/" ||
      (origin.type === "call" && getCalleeName(origin, program) === "Path"),
  );
  const receiver = !isPath ? `Path(${path.text})` : path.type === "binary_operator" ? `(${path.text})` : path.text;
  const hasImport = statement.root.children.some(({ text }) => /^from pathlib import .*\bPath\b(?! as)/.test(text));
  const imports = isPath || hasImport ? [] : [addImport(statement.root, "from pathlib import Path")];
  return [insert(`${receiver}.parent.mkdir(parents=True, exist_ok=True)`), ...imports];
}

function findWrittenPath(call: SyntaxNode, program: Program): SyntaxNode | undefined {
  const callee = call.getField("function");
  const qualifiedName = getQualifiedName(callee, program);
  const name = getCalleeName(call, program);
  if (/^write_(?:text|bytes)$/.test(name)) return callee?.getField("object");
  if (name === "open" || qualifiedName === "h5py.File") {
    const isMethod = qualifiedName === undefined;
    const mode = getStringValue(findArgument(call, "mode", isMethod ? 0 : 1)) ?? "r";
    return !/^[wax]/.test(mode) ? undefined : isMethod ? callee?.getField("object") : findArgument(call, "file", 0);
  }
  const [, keyword, position] = WRITERS.find(([pattern]) => pattern.test(qualifiedName ?? callee?.text ?? "")) ?? [];
  return keyword === undefined ? undefined : findArgument(call, keyword, position);
}

/** Returns the source of the directory, where `path` is a literal or joins a directory and a file name. */
function getDirectoryExpression(path: SyntaxNode): string | undefined {
  const literal = LITERAL_DIRECTORY.exec(getStringValue(path) ?? "")?.[1];
  if (literal !== undefined) return quoteString(literal, path);
  const [directory, name, extra] =
    path.getField("function")?.text === "os.path.join" ? getPositionalArguments(path) : [];
  return name?.type === "string" && !name.text.includes("/") && !extra ? directory?.text : undefined;
}

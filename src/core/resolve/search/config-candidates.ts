import { getBaseName, getExtension, getDirectoryName, isInside } from "../../workspace/paths.ts";
import { getConfigEntries, findPassedConfigs } from "../config/run-configs.ts";
import { isGeneratedCopy } from "../model/generated-copies.ts";
import { getLogText, assumeConfigFile, type InvocationContext } from "../model/invocation-context.ts";
import { readObservedValues, selectObservedValues } from "../model/observed-values.ts";
import { findFilesContaining, parseFilesContaining } from "../model/source-files.ts";
import { flatMapAsync } from "../model/trace-context.ts";
import { listOptions } from "../python/options.ts";
import { createTraceContext } from "../trace/expressions.ts";

/** With more candidate files than this, none is offered. */
const MAX_CANDIDATES = 8;
const MAX_COMPARED_FILE_COUNT = 200;
const TAKES_CONFIG =
  /["'](?:--?)?(?:c|cfg|conf|config|opt|(?:cfg|config)[-_](?:file|path))["']|help ?= ?["'][^"'\n]{0,40}(?:[Cc]onfig\w{0,7} file|\.ya?ml)|args\.config|default_argument_parser|add_config_arguments/;
const DEEPSPEED_FILE = /\/(?:ds|zero|deepspeed)(?:[\d_-]\w*)?(?:\/[\w-]+)?\.json$/;

/** With no command, the configuration file is unknown. Returns one invocation for each likely file. */
export function expandLikelyConfigs(run: InvocationContext): Promise<InvocationContext[]> {
  // Memoized because each parameter asks, and the returned invocations cache their searches.
  return run.memoize("likely configs", () => findLikelyConfigs(run));
}

async function findLikelyConfigs(run: InvocationContext): Promise<InvocationContext[]> {
  const { project, script, query } = run;
  if (!run.isInferred || !script || (await findPassedConfigs(run)).length > 0) return [run];
  if ((await findFilesContaining(TAKES_CONFIG, run)).length === 0) return [run];
  const log = getLogText(query);
  const files = (await project.listFiles()).filter(
    (path) => /\.(?:ya?ml|toml)$|\/(?:conf|configs?|cfgs?)\/.*\.(?:json|py)$/.test(path) || DEEPSPEED_FILE.test(path),
  );
  const getStem = (path: string): string => getBaseName(path).replace(/\.\w+$/, "");
  const isLogged = (path: string): boolean =>
    log.includes(getBaseName(path)) ||
    (/[\d_-]/.test(getStem(path)) && getStem(path).length > 7 && log.includes(getStem(path)));
  let searchDirectory = getDirectoryName(script);
  while (searchDirectory.length > run.invocation.cwd.length && !files.some((path) => isInside(searchDirectory, path)))
    searchDirectory = getDirectoryName(searchDirectory);
  const candidateFiles = files.filter(
    (path) =>
      isInside(searchDirectory, path) &&
      !/\/_|environment|pyproject|compose/.test(path.slice(searchDirectory.length)) &&
      !isGeneratedCopy(path, project),
  );
  const logged = candidateFiles.filter(isLogged).sort((a, b) => getStem(b).length - getStem(a).length);
  if (logged.length > 0) return logged.slice(0, 1).map((path) => assumeConfigFile(run, path));
  const leafFiles = candidateFiles.filter(
    (path) => candidateFiles.length === 1 || !/^(?:base|common)/i.test(getBaseName(path)),
  );
  const [read] = await getConfigEntries(createTraceContext(run));
  const matchingFiles = read ? [] : await filterByObservedValues(leafFiles, run);
  if (matchingFiles.length > 0 && matchingFiles.length <= MAX_CANDIDATES)
    return [...matchingFiles.map((path) => assumeConfigFile(run, path)), run];
  if (read)
    return [run, ...(await findSiblingConfigs(read.file, leafFiles, run)).map((path) => assumeConfigFile(run, path))];
  return [...(leafFiles.length > MAX_CANDIDATES ? [] : leafFiles).map((path) => assumeConfigFile(run, path)), run];
}

/** Returns the `files` that contain the most of the run's printed parameter values, and no value that differs. */
async function filterByObservedValues(files: string[], run: InvocationContext): Promise<string[]> {
  const observed = await readObservedValues(run.query, run.project);
  const scored = await flatMapAsync(
    observed.length > 0 ? files.slice(0, MAX_COMPARED_FILE_COUNT) : [],
    async (path) => {
      const text = (await run.project.read(path))?.text ?? "";
      const matches = [...text.matchAll(/^[ \t"]{0,20}(\w{1,60})"? ?[:=] ?(\d{1,9}),?[ \t]{0,40}(?:#|\r?$)/gm)].flatMap(
        ([, name = "", value]) => {
          const values = selectObservedValues(observed, [name]);
          return values.length > 0 ? values.includes(Number(value)) : [];
        },
      );
      return matches.length > 0 && matches.every(Boolean) ? [{ path, score: matches.length }] : [];
    },
  );
  const maximum = Math.max(...scored.map(({ score }) => score));
  return scored.flatMap(({ path, score }) => (score === maximum ? [path] : []));
}

/** Returns the files beside `file` if it is only an option's default, since the command may have passed one of them. */
async function findSiblingConfigs(
  file: string | undefined,
  files: string[],
  run: InvocationContext,
): Promise<string[]> {
  if (file === undefined) return [];
  const options = (await parseFilesContaining(TAKES_CONFIG, run)).flatMap(listOptions);
  if (!options.some(({ defaultValue }) => defaultValue?.text.includes(getBaseName(file)))) return [];
  const others = files.filter(
    (path) =>
      path !== file && getDirectoryName(path) === getDirectoryName(file) && getExtension(path) === getExtension(file),
  );
  return others.length > MAX_CANDIDATES ? [] : others;
}

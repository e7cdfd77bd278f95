/** The settings that the editor and the CLI share. */
export interface Config {
  mutedKinds: string[];
  rules: TeamRule[];
  /** Maps a logged directory to a workspace directory, which is absolute or relative to a root. */
  pathMappings: Record<string, string>;
  /** Globs, relative to a root. */
  libraryPaths: string[];
}

export interface TeamRule {
  id: string;
  /** Literal text, in which `*` stands for any text. */
  match: string;
  title: string;
  explanation?: string;
  link?: string;
}

export const DEFAULT_CONFIG: Config = { mutedKinds: [], rules: [], pathMappings: {}, libraryPaths: [] };

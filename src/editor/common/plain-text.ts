/** For notifications, which turn `[label](target)` into a link that can run a command. */
export function escapeLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** For the status bar and pick lists, which turn `$(name)` into an icon. */
export function escapeIcons(text: string): string {
  return text.replaceAll("$(", "$ (");
}

/** Removes the part of a library path before its package name. */
export function stripInstallDirectory(text: string): string {
  return text.replace(/^\S{0,300}?(?:site|dist)-packages[\\/]/, "");
}

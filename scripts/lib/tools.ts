import { existsSync, globSync, mkdirSync, symlinkSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { findProgram, runOrExit, IS_WINDOWS, REPOSITORY_ROOT, exitWithError } from "./shell.ts";

/** The newest editor that is tested, and the oldest that `engines.vscode` allows. */
export const EDITORS = {
  newest: { desktop: "1.114.0", codeServer: "4.114.0" },
  oldest: { desktop: "1.99.3", codeServer: "4.99.4" },
};

export function ensureCodeServer(version: string): string {
  return ensureConda(`code-server-${version}`, [`code-server=${version}`]);
}

export function ensurePython(): string {
  const packages = [
    "python=3.12",
    "pytorch-cpu",
    "torchvision",
    "lightning",
    "transformers",
    "accelerate",
    "datasets",
    "peft",
    "hydra-core",
    "debugpy",
    "ipykernel",
  ];
  return path.join(ensureConda("python", packages), IS_WINDOWS ? "python.exe" : "bin/python");
}

/** Returns the directory of Ruff and mypy. */
export function ensurePythonLinters(): string {
  return path.join(ensureConda("python-linters", ["ruff", "mypy"]), "bin");
}

/** Returns the oldest and the newest Python that the probe supports, without PyTorch. */
export function ensureProbePythons(): string[] {
  return ["3.9", "3.15"].map((version) =>
    path.join(ensureConda(`python-${version}`, [`python=${version}`]), "bin/python"),
  );
}

export function ensureActionlint(): string {
  return path.join(ensureConda("actionlint", ["actionlint"]), "bin/actionlint");
}

export function ensureChromium(): string {
  return process.env.TRAIN_DOCTOR_CHROMIUM ?? ensureSystem("chromium", "chromium-browser", "google-chrome");
}

export function ensureTmux(): void {
  if (!IS_WINDOWS) ensureSystem("tmux");
}

/** Tests compress logs with these. */
export function ensureCompressors(): void {
  ensureSystem("zstd");
  ensureSystem("bzip2");
  ensureSystem("xz-utils", "xz");
}

/** Extracts Debian 12's SLURM, MUNGE and MariaDB into `.cache`, so that no service is installed. Returns the prefix. */
export function ensureSlurm(): string {
  for (const program of ["ip", "ss"]) if (!findProgram(program)) installSystemPackage("iproute2");
  const prefix = path.join(REPOSITORY_ROOT, ".cache/slurm");
  const marker = path.join(prefix, ".installed");
  if (existsSync(marker)) return prefix;
  console.log("Installing slurm into .cache");
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(prefix, { recursive: true });
  const packages = [
    "munge libmunge2 slurmctld slurmd slurm-client slurm-wlm-basic-plugins libhwloc15 liblua5.1-0",
    "slurmdbd slurm-wlm-mysql-plugin mariadb-server-core mariadb-client-core libmariadb3 libaio1 liburing2 libnuma1",
  ].flatMap((names) => names.split(" "));
  runOrExit("apt-get", ["update", "-qq"]);
  runOrExit("apt-get", ["download", "-qq", ...packages], { cwd: prefix });
  for (const file of globSync("*.deb", { cwd: prefix })) runOrExit("dpkg-deb", ["-x", file, "."], { cwd: prefix });
  // Under the name slurmstepd-wlm, the step daemon crashes when it measures memory.
  for (const name of ["slurmctld", "slurmd", "slurmstepd"])
    symlinkSync(`${name}-wlm`, path.join(prefix, "usr/sbin", name));
  writeFileSync(marker, "");
  return prefix;
}

function ensureConda(name: string, packages: string[]): string {
  const prefix = path.join(REPOSITORY_ROOT, ".cache", name);
  const marker = path.join(prefix, ".installed");
  if (existsSync(marker)) return prefix;
  const args = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  if (!findProgram("micromamba")) {
    const install = '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)';
    exitWithError(
      `${name} is missing, and so is micromamba, which installs it. Run this, then try again:\n  ${install}`,
    );
  }
  console.log(`Installing ${name} into .cache`);
  // An interrupted install leaves a directory that micromamba refuses.
  rmSync(prefix, { recursive: true, force: true });
  runOrExit("micromamba", args);
  writeFileSync(marker, "");
  return prefix;
}

function ensureSystem(name: string, ...otherNames: string[]): string {
  const found = findProgram(name, ...otherNames);
  if (found) return found;
  installSystemPackage(name);
  return findProgram(name, ...otherNames) ?? exitWithError(`${name} is not on the PATH after its installation.`);
}

function installSystemPackage(name: string): void {
  if (process.getuid?.() !== 0 || !findProgram("apt-get")) {
    const install = process.platform === "darwin" ? "brew install" : "sudo apt-get install";
    exitWithError(`${name} is missing. Run this, then try again:\n  ${install} ${name}`);
  }
  runOrExit("apt-get", ["update", "-qq"]);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  runOrExit("apt-get", ["install", "-y", "-qq", "--no-install-recommends", name], { env });
}

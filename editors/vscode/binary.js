// Finding the `tertulia` command, and the project of a file.

const { accessSync, constants, readdirSync, statSync } = require("node:fs");
const { homedir } = require("node:os");
const { delimiter, dirname, isAbsolute, join, resolve } = require("node:path");

/** @param {string} path @returns {boolean} */
function canRun(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string} setting A path, a name to look for, or nothing.
 * @param {string} folder What a relative path starts from.
 * @returns {string | undefined}
 */
function findBinary(setting, folder) {
  const wanted = setting.replace(/^~(?=[/\\])/, homedir()) || "tertulia";
  // An editor that is started from the desktop often lacks the shell's PATH.
  const cargo = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "bin");
  const searched = [...(process.env.PATH ?? "").split(delimiter), cargo].filter(isAbsolute);
  const paths = (/[/\\]/.test(wanted) ? [folder] : searched).map((it) => resolve(it, wanted));
  return paths.flatMap((path) => [path, `${path}.exe`]).find(canRun);
}

/** The nearest project file, or else the file itself. @param {string} file @returns {string} */
function programOf(file) {
  if (!file.endsWith(".asl")) return file;
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    const names = readdirSync(folder).sort();
    const project =
      names.find((name) => name === "tertulia.toml") ??
      names.find((name) => /^[^.].*\.(mas2j|jcm)$/.test(name));
    if (project) return join(folder, project);
  }
  return file;
}

module.exports = { findBinary, programOf };

// Starts `tertulia lsp` and `tertulia dap`.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findBinary, programOf } = require("./binary.js");

const SETTING = "tertulia.path";

/** @type {LanguageClient | undefined} */
let client;

/** The command. If there is none, the user is told how to get it. @returns {string | undefined} */
function binary() {
  const setting = vscode.workspace.getConfiguration().get(SETTING, "");
  const found = findBinary(setting, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "");
  if (found) return found;
  const message = setting
    ? `Cannot run "${setting}", which the setting ${SETTING} names.`
    : "Cannot find the tertulia command. Install Rust from https://rustup.rs, and run " +
      `"cargo install --locked --path ." in Tertulia's source folder. Or set ${SETTING}.`;
  void vscode.window.showErrorMessage(message, "Try Again", "Open Settings").then((choice) => {
    if (choice === "Try Again") void restart();
    else if (choice) void vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  });
  return undefined;
}

/** @returns {Promise<void>} */
async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

/** @returns {Promise<void>} */
async function restart() {
  await deactivate();
  const command = binary();
  if (!command) return;
  const documentSelector = [
    { scheme: "file", language: "agentspeak" },
    { scheme: "untitled", language: "agentspeak" },
    { scheme: "file", pattern: "**/{tertulia.toml,*.mas2j,*.jcm}" },
  ];
  const server = { command, args: ["lsp"] };
  client = new LanguageClient("tertulia", "Tertulia", server, { documentSelector });
  await client.start();
}

/**
 * With no launch.json, F5 debugs the project of the open file.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {vscode.DebugConfiguration} given
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(folder, given) {
  const open = vscode.window.activeTextEditor?.document.uri.fsPath ?? "";
  const isSource = /(\.asl|\.mas2j|\.jcm|tertulia\.toml)$/.test(open);
  return {
    ...given,
    type: "tertulia",
    request: "launch",
    name: given.name ?? "Tertulia",
    program: given.program ?? (isSource ? programOf(open) : folder?.uri.fsPath),
    stopAtEnd: given.stopAtEnd ?? true,
  };
}

/** @param {vscode.DebugSession} session @returns {vscode.DebugAdapterExecutable} */
function createDebugAdapterDescriptor(session) {
  const command = binary();
  if (!command) throw new Error("Cannot debug without the tertulia command.");
  const cwd = session.workspaceFolder?.uri.fsPath;
  return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd });
}

/** @param {vscode.ExtensionContext} context @returns {void} */
function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("tertulia.restart", restart),
    vscode.workspace.onDidChangeConfiguration(
      (it) => it.affectsConfiguration(SETTING) && restart(),
    ),
    vscode.debug.registerDebugConfigurationProvider("tertulia", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("tertulia", {
      createDebugAdapterDescriptor,
    }),
  );
  void restart();
}

module.exports = { activate, deactivate };

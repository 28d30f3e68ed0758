// Starts `tilec lsp` for tile and Rust files.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const settings = vscode.workspace.getConfiguration("tilec");
  const includes = settings.get("includeFolders").flatMap((folder) => ["-I", folder]);
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.tile");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "tilec",
    { command: settings.get("path"), args: ["lsp", ...includes] },
    {
      documentSelector: ["tile", "rust"].map((language) => ({ scheme: "file", language })),
      synchronize: { fileEvents: watcher },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();

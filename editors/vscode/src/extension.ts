// Starts one language server for each folder of the workspace. All the answers come from the server.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export function activate(context: vscode.ExtensionContext): void {
  const servers = new Map<string, vscode.Disposable>();
  const add = (folder: vscode.WorkspaceFolder) => servers.set(folder.uri.toString(), start(folder));
  const remove = (uri: string) => {
    servers.get(uri)?.dispose();
    servers.delete(uri);
  };
  vscode.workspace.workspaceFolders?.forEach(add);
  context.subscriptions.push(
    vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      removed.map((folder) => folder.uri.toString()).forEach(remove);
      added.forEach(add);
    }),
    new vscode.Disposable(() => {
      [...servers.keys()].forEach(remove);
    }),
  );
}

function start(folder: vscode.WorkspaceFolder): vscode.Disposable {
  // The settings have the scope "machine", so a repository cannot name the program.
  const settings = vscode.workspace.getConfiguration("valtrace");
  const args = ["valtrace", "lsp", ...(settings.get<boolean>("offline") ? ["--offline"] : [])];
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "**/*.{yaml,yml,tpl}"));
  const client = new LanguageClient(
    "valtrace",
    { command: settings.get("helm", "helm"), args },
    {
      workspaceFolder: folder,
      documentSelector: [{ scheme: "file", pattern: `${folder.uri.fsPath}/**/*.{yaml,yml}` }],
      synchronize: { fileEvents: watcher },
    },
  );
  void client.start(); // The client shows a failure itself.
  return vscode.Disposable.from(watcher, client);
}

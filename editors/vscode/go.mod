// This file keeps the folder, and any Go file in its node_modules, out of the plugins' module.
module kustz-valtrace/editors/vscode

go 1.26.0

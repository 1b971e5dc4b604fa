# The legacy form, which is the only one that both Helm 3 and Helm 4 read.
name: valtrace
version: 0.1.0
usage: show which file and line won for every value
description: Show which file and line won for every value of a chart or a release.
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/valtrace
  - os: windows
    command: ${HELM_PLUGIN_DIR}\valtrace.exe
platformHooks:
  install:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/install-plugin.sh"]
    - os: windows
      command: cmd
      args: [/C, if, not, exist, '${HELM_PLUGIN_DIR}\valtrace.exe',
             go, build, -C, "${HELM_PLUGIN_DIR}", -o, valtrace.exe, ./helm-valtrace]
  update:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/install-plugin.sh", update]
    - os: windows
      command: go
      args: [build, -C, "${HELM_PLUGIN_DIR}", -o, valtrace.exe, ./helm-valtrace]

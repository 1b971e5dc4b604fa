# The legacy form, which is the only one that both Helm 3 and Helm 4 read.
name: valtrace
version: 0.1.0
usage: show which file and line won for every value
description: Show which file and line won for every value of a chart or a release.
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/helm-valtrace
platformHooks:
  install:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/hack/install-plugin.sh"]
  update:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/hack/install-plugin.sh"]

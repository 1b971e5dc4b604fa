version: "2"
run:
  tests: true
  timeout: 30m
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # where a write depends on it, the code checks it
        - (*os.Root).Close # it holds no data
        - (*kustz-valtrace/shared/diag.Finding).Fix # these three return their receiver
        - (*kustz-valtrace/shared/diag.Finding).See
        - (*kustz-valtrace/shared/diag.Finding).Suggest
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(os\.Exit|log\.(Fatal|Panic).*)$
          msg: only main exits
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: print through shared/output, which masks secrets
        - pattern: ^os\.Std(in|out|err)$
          msg: only main has the streams; use those of internal/cli, which masks secrets
        - pattern: ^(debug\.Set(GCPercent|MemoryLimit)|ballast\..*)$
          msg: only main tunes memory
        - pattern: ^(os\.(ReadFile|ReadDir|Stat|Lstat|Open|DirFS)|filepath\.(Glob|Walk|WalkDir))$
          msg: read through shared/workspace, which knows the revision and records the read
        - pattern: ^cobra\.Command\.(OutOrStd(out|err)|ErrOrStderr|Print.*)$
          msg: print through internal/cli, which masks secrets
    gocyclo:
      min-complexity: 22
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      ignore-rules: [mosquitto] # the MQTT broker
  exclusions:
    rules:
      - path: /main\.go$|^internal/ballast/
        linters: [forbidigo]
      - path: ^internal/cli/|_test\.go$
        linters: [forbidigo]
        text: print through internal/cli
      - path: _test\.go$|^hack/|^internal/testenv/|test/[^/]*\.go$
        linters: [forbidigo]
        text: only main has the streams|read through shared/workspace
      # The workspace itself, the code that writes files, terminal links and completion.
      - path: ^(shared/workspace|internal/atomicfile)/|/(bundle|scaffold)/|/tidy/(write|proof)\.go$|/(links|complete)\.go$
        linters: [forbidigo]
        text: read through shared/workspace
      # Caches, Helm's own settings, and the tests of what Helm's code or binary will find on the disk.
      - path: ^shared/(remote|cache)/|/helm/(fetch|host)/|/layer/args\.go$|/session/find\.go$|/cmd/cache\.go$
        linters: [forbidigo]
        text: read through shared/workspace
      - path: _test\.go$
        linters: [lll]
formatters:
  enable: [gofmt]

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
        - (*kustz-valtrace/shared/diag.Finding).Fix # these two return their receiver
        - (*kustz-valtrace/shared/diag.Finding).See
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(os\.Exit|log\.(Fatal|Panic).*)$
          msg: only main exits
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: print through shared/output, which masks secrets
        - pattern: ^os\.Std(out|err)$
          msg: print through internal/cli, which masks secrets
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
      - path: /main\.go$
        linters: [forbidigo]
      - path: ^internal/cli/|_test\.go$
        linters: [forbidigo]
        text: print through internal/cli
      - path: _test\.go$
        linters: [lll]
formatters:
  enable: [gofmt]

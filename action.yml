name: valtrace review
description: Show what a pull request does to each Helm release, and why, in one comment that stays up to date.
branding: {icon: search, color: blue}

inputs:
  args:
    description: What to review, as arguments of helm valtrace review. Quotes work as in a shell, and nothing is expanded.
    default: --from .
  base:
    description: The git ref to compare with.
    default: origin/${{ github.base_ref }}
  fail-on:
    description: The least severity that fails the job. It is error, warning, info or never.
    default: warning
  html:
    description: A file to write the HTML report to.
    default: ""
  name:
    description: Tells the comments apart, if a pull request gets several reviews.
    default: review
  token:
    description: The token that writes the comment. Make it empty for no comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version of valtrace
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "sum=$(find . -type f ! -path './.git/*' ! -path ./valtrace | sort | git hash-object --stdin-paths | git hash-object --stdin)" >>"$GITHUB_OUTPUT"

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/valtrace-bin
        key: valtrace-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.sum }}

    - name: Install valtrace
      shell: bash
      run: |
        bin=$RUNNER_TEMP/valtrace-bin
        if [ ! -x "$bin/helm-valtrace" ]; then
          sh "$GITHUB_ACTION_PATH/install-plugin.sh"
          mkdir -p "$bin" && cp "$GITHUB_ACTION_PATH/valtrace" "$bin/helm-valtrace"
        fi

    # Its entries are encrypted under their own inputs. Downloaded charts are not kept, since a fork could read them.
    - uses: actions/cache@v4
      with:
        path: |
          ~/.cache/helm/valtrace/results
          ~/Library/Caches/helm/valtrace/results
        key: valtrace-results-${{ runner.os }}-${{ steps.source.outputs.sum }}-${{ github.sha }}
        restore-keys: valtrace-results-${{ runner.os }}-${{ steps.source.outputs.sum }}-

    - id: accept
      name: Read the labels
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
        EVENT_ACTION: ${{ github.event.action }}
        ADDED_LABEL: ${{ github.event.label.name }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-accept.sh"

    # This is the one step that reads the pull request's files, and it has no token.
    - id: review
      name: Review
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        HTML: ${{ inputs.html }}
        ACCEPTED: ${{ steps.accept.outputs.rules }}
        LAPSED: ${{ steps.accept.outputs.lapsed }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: PATH=$RUNNER_TEMP/valtrace-bin:$PATH bash "$GITHUB_ACTION_PATH/integrations/github-review.sh"

    - id: comment
      name: Comment
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/integrations/comment.sh" github "$RUNNER_TEMP/valtrace-review.md"

    - id: verdict
      name: Verdict
      shell: bash
      env:
        CODE: ${{ steps.review.outputs.code }}
      run: exit "$CODE"

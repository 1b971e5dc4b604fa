#!/usr/bin/env bash
# The review step of action.yml. It writes annotations, the job's summary and the text of the comment.
# Its exit code goes to the output "code", so that a review which fails is still posted.
set -euo pipefail

# These events have a token that can write, and the repository's secrets, even when the files are a stranger's.
case $GITHUB_EVENT_NAME in
pull_request_target | workflow_run | issue_comment)
  if [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" ]]; then
    echo "::error::valtrace does not read what may be a fork's files under $GITHUB_EVENT_NAME. Use the pull_request event."
    exit 2
  fi
  ;;
esac

# xargs splits at spaces and honours quotes, and runs or expands nothing.
words=$(xargs printf '%s\n' <<<"$ARGS")
args=()
[[ -z $words ]] || while IFS= read -r word; do args+=("$word"); done <<<"$words"
# Before version 4.4, bash takes an empty list for an unset variable.
review() { helm-valtrace review ${args[@]+"${args[@]}"} --base "$BASE" --accept-risk "$ACCEPTED" "$@"; }

code=0
review --fail-on "$FAIL_ON" -o github || code=$?

# The first line is what github-accept.sh reads. It is always there, so that no text of the report can pose as it.
comment=$RUNNER_TEMP/valtrace-review.md
markdown=$(review -o markdown 2>/dev/null) || true # the first run has shown any error
printf '<!-- accepted at %s: %s -->\n%s\n' "$HEAD_COMMIT" "$ACCEPTED" "${markdown:-### The review could not run}" >"$comment"
# shellcheck disable=SC2016
if [[ -n $LAPSED ]]; then
  printf '\nThe label for `%s` does not cover this commit. To accept it here too, remove the label and add it again.\n' "$LAPSED"
elif [[ $code == 1 ]]; then
  printf '\nIf a risk is meant, accept it with the label `accept-risk:RULE`.\n'
fi >>"$comment"
printf '\n[The log of this review](%s)\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >>"$comment"
cat "$comment" >>"$GITHUB_STEP_SUMMARY"

if [[ -n $HTML ]]; then
  report=$(mktemp "$RUNNER_TEMP/valtrace.XXXXXX")
  review -o html >"$report" 2>/dev/null || true
  rm -f -- "$HTML" # the pull request may have put a link there
  mv -- "$report" "$HTML"
fi
echo "code=$code" >>"$GITHUB_OUTPUT"

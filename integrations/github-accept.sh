#!/usr/bin/env bash
# The step of action.yml that turns the labels accept-risk:RULE into the output "rules".
# A label counts for the commit at which it was added: in the run that it starts, and in later runs for that commit,
# which find it in the first line of the comment. Nothing has to see a push for the label to lapse.
set -euo pipefail

comment=
[[ ${LABELS:-} != *accept-risk:* ]] || comment=$(bash "${0%/*}/comment.sh" github)
jq -rn --argjson labels "${LABELS:-null}" --arg added "$ADDED_LABEL" --arg action "$EVENT_ACTION" \
  --arg comment "$comment" --arg commit "$HEAD_COMMIT" '
  def rules: select(startswith("accept-risk:")) | ltrimstr("accept-risk:") | scan("[a-z][a-z0-9-]*");
  [$labels[]? | rules] as $labelled
  | [$added | select($action == "labeled") | rules] as $new
  | [$comment | split("\n")[1] // "" | select(startswith("<!-- accepted at \($commit): "))
    | split(" ")[4] | split(",")[]] as $recorded
  | ($labelled - ($labelled - $new - $recorded) | unique) as $accepted
  | "rules=\($accepted | join(","))", "lapsed=\($labelled - $accepted | unique | join(", "))"
' >>"$GITHUB_OUTPUT"

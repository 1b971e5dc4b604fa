#!/usr/bin/env bash
# Keeps one comment on a pull request or a merge request up to date. It needs curl and jq.
# Usage: TOKEN=... [NAME=...] comment.sh github|gitlab [FILE]
# Without FILE, it prints the comment as it stands.
set -euo pipefail

case ${1:-} in
github)
  api=$GITHUB_API_URL request=${PULL_REQUEST:-}
  comments=$api/repos/$GITHUB_REPOSITORY/issues/$request/comments
  one=$api/repos/$GITHUB_REPOSITORY/issues/comments edit=PATCH
  ;;
gitlab)
  api=$CI_API_V4_URL request=${CI_MERGE_REQUEST_IID:-}
  comments=$api/projects/${CI_MERGE_REQUEST_PROJECT_ID:-}/merge_requests/$request/notes
  one=$comments edit=PUT
  ;;
*)
  echo "usage: $0 github|gitlab [FILE]" >&2
  exit 2
  ;;
esac
file=${2:-}
if [[ -z ${TOKEN:-} || -z $request ]]; then
  [[ -z $file ]] || echo "No comment is written, because there is no token or no pull request."
  exit 0
fi

marker="<!-- valtrace: ${NAME:-review} -->"
answer=$(mktemp) headers=$(mktemp) body=$(mktemp)
trap 'rm -f "$answer" "$headers" "$body"' EXIT

header() { tr -d '\r' <"$headers" | awk -F ': *' -v name="$1" 'tolower($1) == name { print $2 }'; }

# GitHub answers with 403 both for a rate limit and for missing rights.
is_rate_limit() {
  [[ $status == 429 ]] && return
  [[ $status == 403 ]] || return
  [[ $(header x-ratelimit-remaining) == 0 || -n $(header retry-after) ]] || grep -qi 'rate limit' "$answer"
}

# call METHOD URL [CURL_ARG...] saves the answer and its status. It waits for a rate limit that ends within a minute.
# The token stays out of the process list.
call() {
  for attempt in 1 2 3; do
    status=$(curl -sS --max-time 60 -o "$answer" -D "$headers" -w '%{http_code}' -X "$1" \
      -H 'Content-Type: application/json' -H @<(printf 'Authorization: Bearer %s\n' "$TOKEN") "${@:2}") || true
    is_rate_limit || return 0
    seconds=$(header retry-after)
    [[ $attempt != 3 && $seconds =~ ^([1-5]?[0-9]|60)$ ]] || break
    sleep "$seconds"
  done
  echo "The comment cannot be reached, because this token has met the server's rate limit. Run the job again later." >&2
  exit 1
}

# must is call for a request that has to succeed. A fork's token may not write, and that fails no job.
must() {
  call "$@"
  case $status in
  2??) return ;;
  403)
    [[ -z $file ]] || echo "No comment is written, because this token may not write one, as on a fork's pull request."
    exit 0
    ;;
  esac
  echo "The comment cannot be reached: the server answered with status $status." >&2
  exit 1
}

# Anybody can type the marker, so the author must be this token too. A workflow's token cannot ask who it is.
me=null
call GET "$api/user"
[[ $status != 200 ]] || me=$(jq .id "$answer")
# shellcheck disable=SC2016
ours='map(select(.body | startswith($marker))
  | select(if $me then (.user // .author).id == $me else .user.type == "Bot" end)) | .[0].id // empty'

id=
for ((page = 1; ; page++)); do
  must GET "$comments?per_page=100&page=$page"
  id=$(jq --arg marker "$marker" --argjson me "$me" "$ours" "$answer")
  [[ -z $id && $(jq length "$answer") == 100 ]] || break
done

if [[ -z $file ]]; then
  jq -r --argjson id "${id:-null}" '.[] | select(.id == $id) | .body' "$answer"
  exit
fi

jq -Rs --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$file" >"$body"
if [[ -n $id ]]; then
  must "$edit" "$one/$id" --data-binary @"$body"
else
  must POST "$comments" --data-binary @"$body"
fi

# Copy this job into .gitlab-ci.yml. docs/guides/ci.md explains its variables.
valtrace-review:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  before_script:
    - apt-get update && apt-get install -y jq
    - git clone --depth 1 "$VALTRACE_URL" /opt/valtrace
    - sh /opt/valtrace/install-plugin.sh
  script:
    # A merged results pipeline checks out a merge, which holds what the target branch has gained. Only it names that
    # branch's commit.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - |
      review() {
        VALTRACE_TOKEN= /opt/valtrace/valtrace review --from . --base "$base" \
          --accept-risk "${VALTRACE_ACCEPT_RISK:-}" "$@"
      }
    - rm -f review.html review.md
    - review -o html >review.html || true
    - review -o markdown >review.md || test -s review.md || echo '### The review could not run' >review.md
    - TOKEN=${VALTRACE_TOKEN:-} bash /opt/valtrace/integrations/comment.sh gitlab review.md
    - review --fail-on warning
  artifacts:
    when: always
    expose_as: valtrace review
    paths: [review.html]

name: review
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}
jobs:
  valtrace:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the review needs the commit where the branch began
          persist-credentials: false
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", cache: false}
      - uses: OWNER/kustz-valtrace@v0.1.0
        with:
          args: --from .

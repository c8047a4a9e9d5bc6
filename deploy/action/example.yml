# Copy this to .github/workflows/architecture.yml, and require the check "plumbgate".
name: architecture

on:
  pull_request:
    # Protected branches only: a pass against any other would count here too.
    branches: [main]
    # A change of the base branch arrives as "edited".
    types: [opened, synchronize, reopened, ready_for_review, edited]
  merge_group:

permissions:
  contents: read

jobs:
  plumbgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: plumbgate/plumbgate/deploy/action@main # pin a commit

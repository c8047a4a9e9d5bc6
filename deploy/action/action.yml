name: plumbgate
description: Judges a pull request against the repository's CALM architecture, with no App and no server.

inputs:
  fail-on-review:
    description: Whether review_required fails the step. Turn it off only where a later job asks a person.
    default: "true"
  cache:
    description: Whether to keep the built client between runs. Any workflow that runs a pull request's code can replace it.
    default: "false"

outputs:
  decision:
    description: allowed, refused or review_required.
    value: ${{ steps.check.outputs.decision }}

# Whatever comes from the event reaches a script as a variable, never as part of its text.
runs:
  using: composite
  steps:
    # The client is built from this very checkout, so pinning the action pins the engine.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        echo "root=$PWD" >> "$GITHUB_OUTPUT"
        echo "digest=$(find go.mod go.sum app checks cmd engine ledger -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)" >> "$GITHUB_OUTPUT"
    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/plumbgate
        key: plumbgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ steps.source.outputs.root }}/go.mod
        cache: false
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../.." -trimpath -o "$RUNNER_TEMP/plumbgate/" ./cmd/plumbgate
    - id: check
      shell: bash
      env:
        BASE: ${{ github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.base_ref) }}
        HEAD: ${{ github.event.merge_group.head_sha || github.event.pull_request.head.sha }}
        FAIL_ON_REVIEW: ${{ inputs.fail-on-review }}
      run: PATH="$RUNNER_TEMP/plumbgate:$PATH" bash "$GITHUB_ACTION_PATH/check.sh"

#!/usr/bin/env bash
# Judges HEAD against BASE, and reports as a step of GitHub Actions.
set -euo pipefail

if [[ -z "$HEAD" ]]; then
  echo "::error::plumbgate runs on pull_request and merge_group events only."
  exit 2
fi
if [[ "$(git rev-parse --is-shallow-repository)" != false ]]; then
  echo "::error::plumbgate needs the history: give actions/checkout 'fetch-depth: 0'."
  exit 2
fi

# The runs below share a new index. A restored one would not do: any workflow of a pull
# request can write the caches that its own jobs restore.
XDG_CACHE_HOME=$(mktemp -d)
export XDG_CACHE_HOME
check() { plumbgate check --base "$BASE" --head "$HEAD" --format "$1"; }

# The runner obeys commands in a step's output, and this output quotes the repository.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
status=0
check text 2>&1 || status=$?
printf '\n::%s::\n' "$resume"
if [[ $status != [013] ]]; then
  echo "::error::plumbgate could not judge this change."
  exit 2
fi

check markdown >> "$GITHUB_STEP_SUMMARY" || [[ $? == "$status" ]]
verdict=$(check json || [[ $? == "$status" ]])
jq --raw-output '"decision=\(.decision)"' <<< "$verdict" >> "$GITHUB_OUTPUT"
jq --raw-output '
  def data: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
  def property: data | gsub(":"; "%3A") | gsub(","; "%2C");
  .findings[]
  | "::\({error: "error", review: "warning"}[.severity] // "notice") "
    + "file=\(.path | property),line=\([.line, 1] | max),title=\(.rule_id | property)"
    + "::\(.summary + "\n" + .fix_guidance | data)"' <<< "$verdict"

if [[ $status == 3 && $FAIL_ON_REVIEW == false ]]; then
  exit 0
fi
exit "$status"

# Judges a merge request against the project's CALM architecture, with no server.
# See docs/ci.md.
spec:
  inputs:
    image:
      description: An image with plumbgate and git, such as the one that deploy/Dockerfile builds.
    stage:
      default: test
    fail_on_review:
      description: Whether review_required fails the job. Turn it off only where an approval rule asks a person.
      type: boolean
      default: true
---
plumbgate:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  inherit:
    default: [tags]
  variables:
    FAIL_ON_REVIEW: "$[[ inputs.fail_on_review ]]"
  # Whatever comes from the merge request reaches the script as a variable, never as part of its text.
  script:
    - |
      # The runner clones as another user than the image's.
      export HOME="$(mktemp -d)"
      git config --global safe.directory "$CI_PROJECT_DIR"

      # The policy is that at the target's tip, which a pipeline's clone lacks. In a fork, origin is not the target.
      target="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      remote=origin
      if [ "$CI_MERGE_REQUEST_PROJECT_ID" != "$CI_PROJECT_ID" ]; then
        remote="$CI_MERGE_REQUEST_PROJECT_URL.git"
      fi
      if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
        git fetch --quiet --no-tags --unshallow origin "$CI_COMMIT_SHA"
      fi
      git fetch --quiet --no-tags "$remote" "+refs/heads/$target:refs/remotes/origin/$target"

      check() { plumbgate check --base "refs/remotes/origin/$target" --head "$CI_COMMIT_SHA" --format "$1"; }
      status=0
      check text || status=$?
      if [ "$status" != 2 ]; then
        rm -f gl-code-quality-report.json
        check gitlab > gl-code-quality-report.json || [ $? = "$status" ]
      fi
      if [ "$status" = 3 ] && [ "$FAIL_ON_REVIEW" = false ]; then
        status=0
      fi
      exit "$status"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

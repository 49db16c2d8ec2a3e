name: Gatehouse rails-guard
description: Refuse changes to frozen files, loosened tickets, lost ledger entries, new suppressions and invalid plans.
branding:
  icon: shield
  color: gray-dark

inputs:
  base:
    description: What to compare with. By default, the pull request's target, or the default branch as it was before the push.
    default: ""
  override-label:
    description: The pull request label by which a maintainer accepts the overrides that it records.
    default: rails-override
  manifest-key:
    description: The ledger's signing key, if it has one. Overrides that it signed need no label.
    default: ""
  token:
    description: Reads the labels of a pull request that is queued or merged.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false

    - name: Build rails-guard
      shell: bash
      working-directory: ${{ github.action_path }}
      run: CGO_ENABLED=0 go build -o "$RUNNER_TEMP/gatehouse/" ./cmd/rails-guard

    - name: Judge the change
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        LABEL: ${{ inputs.override-label }}
        LABELLED: ${{ contains(github.event.pull_request.labels.*.name, inputs.override-label) }}
        ADLC_MANIFEST_KEY: ${{ inputs.manifest-key }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        # Only a pull request's own events carry its labels.
        labels=
        case "$GITHUB_EVENT_NAME" in
        push)
          labels=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq '.[].labels[].name') || labels= ;;
        merge_group)
          number=${GITHUB_REF##*/pr-}
          labels=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${number%%-*}" --jq '.labels[].name') || labels= ;;
        esac
        flags=()
        if [ -n "$BASE" ]; then flags+=("--base=$BASE"); fi
        if [ -n "$LABEL" ] && { [ "$LABELLED" = true ] || grep -qixF -- "$LABEL" <<<"$labels"; }; then
          flags+=(--accept-overrides)
        fi
        "$RUNNER_TEMP/gatehouse/rails-guard" "${flags[@]}"

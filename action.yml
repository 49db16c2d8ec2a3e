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
    description: The pull request label by which a maintainer accepts the overrides that it records. It counts if set after the last push.
    default: rails-override
  strict-tests:
    description: Whether a changed test fails the check unless it is approved. By default it is only a warning.
    default: "false"
  manifest-key:
    description: The ledger's signing key, if it has one. Overrides that it signed need no label.
    default: ""
  token:
    description: Reads who set the label, and when the pull request was last pushed.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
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
        STRICT_TESTS: ${{ inputs.strict-tests }}
        ADLC_MANIFEST_KEY: ${{ inputs.manifest-key }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        case "$STRICT_TESTS" in
        true | True | TRUE) strict=true ;;
        false | False | FALSE | "") strict=false ;;
        *) echo "strict-tests is true or false" >&2; exit 1 ;;
        esac
        "$RUNNER_TEMP/gatehouse/rails-guard" "--base=$BASE" "--override-label=$LABEL" "--strict-tests=$strict"

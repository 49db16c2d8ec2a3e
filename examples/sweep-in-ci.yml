# Runs sweep.json on four machines and collects the result on one branch.
# Copy it to .github/workflows/, and set the repository variable GATEHOUSE_URL
# to your copy of Gatehouse. "Re-run failed jobs" carries on where they stopped.
name: sweep
on: workflow_dispatch

permissions:
  contents: write

env:
  GATEHOUSE_URL: ${{ vars.GATEHOUSE_URL }}
  RESULT: sweep-${{ github.run_id }}
  GIT_AUTHOR_NAME: github-actions[bot]
  GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  GIT_COMMITTER_NAME: github-actions[bot]
  GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the history says what has merged
          persist-credentials: false # keeps the token from builders and gates
      - uses: actions/setup-go@v7
        with:
          go-version: stable
          cache: false
      - name: Install the tools and the project's dependencies
        run: |
          git clone --depth 1 "$GATEHOUSE_URL" "$RUNNER_TEMP/gatehouse"
          go install -C "$RUNNER_TEMP/gatehouse" ./cmd/...
          npm install --global @anthropic-ai/claude-code
          npm ci
      - name: Build this shard
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: agb sweep --shard "$SHARD/$SHARDS" --into "$RESULT-part-$SHARD"
      - name: Push what merged, and the work of failures
        if: always()
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "$RESULT-part-$SHARD" 'refs/heads/agb/*:refs/heads/agb/*'
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: logs-${{ matrix.shard }}-${{ github.run_attempt }}
          include-hidden-files: true
          path: |
            .git/gatehouse/run/logs
            .adlc/manifest.*

  collect:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      # No shard has seen another's work: a pull request from this branch tests them together.
      - name: Merge the shards
        run: |
          git switch "$RESULT" || git switch --create "$RESULT"
          git for-each-ref --format='%(refname:short)' "refs/remotes/origin/$RESULT-part-*" | xargs git merge --no-edit
          git push origin "$RESULT"

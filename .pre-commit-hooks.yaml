# These hooks ask git themselves what changed: the file list that pre-commit
# passes leaves out deletions.
- id: gatehouse-pre-commit
  name: Gatehouse (commit)
  description: Refuse a commit that changes a frozen file.
  entry: agb-hook pre-commit
  language: golang
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: gatehouse-pre-merge-commit
  name: Gatehouse (merge)
  description: Refuse a merge commit that changes a frozen file.
  entry: agb-hook pre-merge-commit
  language: golang
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: gatehouse-pre-push
  name: Gatehouse (push)
  description: Refuse a push that changes a frozen file.
  entry: agb-hook pre-push
  language: golang
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

# The hooks always run, on the whole project: a deleted spec is not among the files that pre-commit passes.
# pre-commit runs `pip install .` with `additional_dependencies` as further arguments, which here leave out the models' libraries.
- id: specc-lint
  name: specc lint
  description: Report every fault in the specs.
  entry: specc lint
  language: python
  additional_dependencies: [--no-deps, --requirement=specc/requirements-without-models.txt]
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: specc-check
  name: specc check
  description: Name built code that is stale, edited, missing or orphaned.
  entry: specc check
  language: python
  additional_dependencies: [--no-deps, --requirement=specc/requirements-without-models.txt]
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

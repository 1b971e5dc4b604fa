- id: valtrace-lint
  name: helm valtrace lint
  description: Check the values of every Helm release in the repository.
  language: golang
  entry: helm-valtrace lint
  args: [--from, .]
  # Any file can reach any release, so the whole repository is checked, even for a commit that only deletes.
  always_run: true
  pass_filenames: false

- id: kustz-validate
  name: kubectl kustz validate
  description: Check every kustz app in every environment.
  language: golang
  entry: kubectl-kustz validate
  args: [-R, ., --all-envs]
  always_run: true
  pass_filenames: false

// Package integrations holds the CI steps that helm valtrace init can write.
package integrations

import _ "embed" // for the files

// GitHub is a workflow that runs the Action.
//
//go:embed github-workflow.yml
var GitHub string

// GitLab is a job for .gitlab-ci.yml.
//
//go:embed gitlab-ci.yml
var GitLab string

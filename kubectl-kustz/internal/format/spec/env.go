package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// DefaultFile is read when no other is named.
const DefaultFile = "kustz.yml"

// Environments lists in order the environments of some base files: prod for kustz.prod.yml beside kustz.yml.
func Environments(files *workspace.Workspace, bases ...string) []string {
	var names []string
	for _, base := range bases {
		stem := strings.TrimSuffix(filepath.Base(base), filepath.Ext(base))
		for _, entry := range files.List(filepath.Dir(base)) {
			rest, ok := strings.CutPrefix(entry, stem+".")
			name, extension, _ := strings.Cut(rest, ".")
			if ok && (extension == "yml" || extension == "yaml") {
				names = append(names, name)
			}
		}
	}
	return lists.Unique(names)
}

// CheckEnvName refuses a name that could not go into a folder's name and an object's.
func CheckEnvName(env string) error {
	if validation.IsDNS1123Label(env) != nil {
		return diag.Errorf(diag.Origin{}, "%q cannot be the name of an environment", env).Under("environment", "").
			Fix("use lower-case letters, digits and dashes, as in --env prod for kustz.prod.yml")
	}
	return nil
}

// EnvPath is the usual name of a base file's environment: kustz.prod.yml for kustz.yml.
func EnvPath(base, env string) string {
	return strings.TrimSuffix(base, filepath.Ext(base)) + "." + env + ".yml"
}

// envFile returns the environment's file beside a base file, or "" if there is none.
func (l *loader) envFile(base string) (string, error) {
	usual := EnvPath(base, l.env)
	found := slices.DeleteFunc([]string{usual, strings.TrimSuffix(usual, "yml") + "yaml"}, func(path string) bool {
		_, err := l.files.Stat(path)
		// A link that leads nowhere counts, so that reading it says what is wrong.
		return err != nil && !slices.Contains(l.files.List(filepath.Dir(path)), filepath.Base(path))
	})
	if len(found) == 2 {
		return "", diag.Errorf(diag.InFile(found[1]), "%s is there too", found[0]).Under("environment", "").
			Fix("keep one of the two")
	}
	return strings.Join(found, ""), nil
}

// addSharedEnv adds the environment's file of an extended file, which need not have one.
func (l *loader) addSharedEnv(base string) error {
	if l.env == "" {
		return nil
	}
	path, err := l.envFile(base)
	if path == "" || l.reached(l.identify(path)) {
		return err
	}
	l.sharedEnv = true
	return l.addFile(path)
}

// addOwnEnv adds the environment's file of each of the files that were named, in their order. If only extended files
// have the environment, it returns a finding that says so.
func (l *loader) addOwnEnv(named []string) (unlisted *diag.Finding, err error) {
	found := false
	for i, base := range named {
		path, err := l.envFile(base)
		if path != "" && (i == 0 || !l.reached(l.identify(path))) {
			err = l.addFile(path)
		}
		if err != nil {
			return nil, err
		}
		found = found || path != ""
	}
	switch {
	case found:
		return nil, nil
	case l.sharedEnv:
		return diag.Errorf(diag.InFile(named[0]), "only the files that it extends have the environment %s", l.env).
			Under("environment", "").
			Fix("create %s to put the app into that environment; it may be empty", EnvPath(named[0], l.env)), nil
	}
	return nil, l.missingEnv(named)
}

func (l *loader) missingEnv(named []string) error {
	finding := diag.Errorf(diag.InFile(EnvPath(named[0], l.env)), "there is no environment %s", l.env).
		Under("environment", "")
	known := Environments(l.files, named...)
	if known != nil {
		return finding.Fix("create that file, or choose one of %s", strings.Join(known, ", ")).Suggest(l.env, known)
	}
	return finding.Fix("create that file, with the fields that differ from %s", named[0])
}

package spec

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Layers names the inputs of a Spec, weakest first.
type Layers struct {
	Files []string
	// Env adds the environment's file of each of Files, and of each extended file.
	Env string
	// Sets are PATH=VALUE.
	Sets []string
	// Image and Replicas are "" when their flags are not given.
	Image, Replicas string
	// Tags are [NAME[:OLD]=]TAG.
	Tags []string
	// Several says that the flags go for several apps or environments.
	Several bool
}

// Config is the result of merging layers.
type Config struct {
	Spec Spec
	// Findings holds what is wrong with the fields' names and types.
	Findings diag.List
	// Files are the files that were merged, weakest first.
	Files []string
	// Extended says that some of them came in through extends.
	Extended bool
	// Unlisted is set if only extended files have the environment. It says which file the app itself lacks.
	Unlisted *diag.Finding

	refused []string
}

// Refused reports whether a finding already covers the key, or a section above it.
func (c *Config) Refused(key string) bool {
	return slices.ContainsFunc(c.refused, func(refused string) bool {
		return refused == "" || strings.HasPrefix(key+".", refused+".")
	})
}

type loader struct {
	files    *workspace.Workspace
	secrets  *secret.Collector
	tree     *values.Node
	findings diag.List
	refused  []string
	// rank orders named entries by their first appearance, which a map forgets.
	rank       map[string]int
	formatKeys func() []string

	env string
	// read holds the files that are merged, and open those that wait for what they extend.
	read, open []layerFile
	// extended says that a file has extends, and sharedEnv that an extended file has the environment.
	extended, sharedEnv bool
}

// Load merges the layers. The error is for a layer that cannot be read at all.
func Load(layers Layers, files *workspace.Workspace, secrets *secret.Collector) (*Config, error) {
	if layers.Env != "" {
		if err := CheckEnvName(layers.Env); err != nil {
			return nil, err
		}
	}
	l := &loader{files: files, secrets: secrets, rank: map[string]int{}, formatKeys: sync.OnceValue(Keys)}
	l.env = layers.Env
	config := &Config{}
	var failures diag.List
	for _, path := range layers.Files {
		failures.Add(l.addFile(path))
	}
	if layers.Env != "" && failures == nil {
		var err error
		config.Unlisted, err = l.addOwnEnv(layers.Files)
		failures.Add(err)
	}
	for _, assignment := range layers.Sets {
		failures.Add(l.addSet(assignment))
	}
	for flag, value := range map[string]string{"image": layers.Image, "replicas": layers.Replicas} {
		if value != "" && (!layers.Several || l.hasService()) { // with -R, the flag is for the other apps
			failures.Add(l.assign(values.Path{"service", flag}, value,
				diag.Origin{Kind: diag.Set, Source: "--" + flag}))
		}
	}
	retags, err := l.retag(layers)
	failures.Add(err)
	if failures != nil {
		return nil, append(failures, l.findings...)
	}
	l.decode(Place{Node: l.tree, Origin: diag.InFile(layers.Files[0])}, reflect.ValueOf(&config.Spec).Elem())
	config.Spec.Retags = retags
	config.Findings, config.refused = l.findings, l.refused
	config.Extended = l.extended
	for _, file := range l.read {
		config.Files = append(config.Files, file.name)
	}
	return config, nil
}

func (l *loader) hasService() bool { return Place{Node: l.tree.Find("service")}.Given() }

func (l *loader) addFile(path string) error {
	file, err := l.files.Read(path)
	if err != nil {
		return l.missingConfig(path, err)
	}
	layer, findings := ReadYAML(file)
	if layer == nil {
		return findings
	}
	if sops.IsEncrypted(layer) {
		return diag.Errorf(diag.InFile(path), "this file is encrypted with SOPS, and only the data of a Secret is decrypted").
			Under("sops", "").Fix("move what is secret into a file of its own, and name that in a generator under secrets")
	}
	if err := checkVersion(layer); err != nil {
		return err
	}
	l.findings = append(l.findings, findings...)
	identity := l.identify(path)
	l.open = append(l.open, identity)
	err = l.addExtended(layer)
	l.open = l.open[:len(l.open)-1]
	l.read = append(l.read, identity)
	layer = l.canonical(layer, reflect.TypeFor[Spec](), nil)
	if layer.Find(extendsKey) != nil {
		l.extended = true
		delete(layer.Fields, extendsKey) // it belongs to this file, and is no value to inherit
	}
	l.add(layer)
	return err
}

func (l *loader) add(layer *values.Node) {
	if layer != nil {
		l.learn(nil, layer)
		l.tree = values.Merge(l.tree, layer)
	}
}

var kustzVersion = regexp.MustCompile(`^(?i)kustz/v\d+\w*$`)

// checkVersion comes first, because a file of another format would give an error for every field.
func checkVersion(layer *values.Node) error {
	for name, node := range layer.Fields {
		if !strings.EqualFold(name, "apiVersion") || node.Kind != values.Scalar || node.Text == "" ||
			strings.EqualFold(node.Text, Version) {
			continue
		}
		finding := diag.Errorf(node.ValueAt, "this release reads %s, and the file is %s", Version, node.Text).
			Under("version", "apiVersion")
		if kustzVersion.MatchString(node.Text) {
			return finding.Fix("upgrade kubectl kustz")
		}
		return finding.Fix("name a kustz.yml; kubectl kustz import -f makes one from manifests")
	}
	return nil
}

func (l *loader) missingConfig(path string, err error) error {
	finding := diag.From(err)[0]
	if path == DefaultFile && finding.Rule == "unreadable" {
		finding.Hint = "run kubectl kustz init to write one, or name yours with -c"
		if _, err := l.files.Stat("kustz.yaml"); err == nil {
			finding.Hint = "did you mean -c kustz.yaml?"
		}
	}
	return finding
}

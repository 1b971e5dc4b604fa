package argocd

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	"k8s.io/apimachinery/pkg/util/json"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// The limits on one Jsonnet file.
const (
	maxJsonnetTime   = 30 * time.Second
	maxJsonnetOutput = 32 << 20
)

// evaluation is what one Jsonnet file gave.
type evaluation struct {
	objects []*values.Node
	// files are the file itself and its imports.
	files []*source.File
	err   error
}

func isJsonnet(name string) bool { return path.Ext(name) == ".jsonnet" }

// evaluate runs a file with the settings under directory.jsonnet. Jsonnet cannot be interrupted, so a run that passes
// the limit is left behind.
func (f *finder) evaluate(ctx context.Context, name, dir string, settings *values.Node) evaluation {
	ctx, cancel := context.WithTimeout(ctx, maxJsonnetTime)
	defer cancel()
	done := make(chan evaluation, 1)
	go func() { done <- runJsonnet(f.in.Workspace, name, dir, settings) }()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return evaluation{err: diag.Errorf(diag.InFile(name), "Jsonnet passes the limit of %s", maxJsonnetTime).
			Under("limit", "").
			Fix("look for a function that calls itself without end")}
	}
}

func runJsonnet(w *workspace.Workspace, name, dir string, settings *values.Node) evaluation {
	files := &importer{w: w, libraries: []string{dir}, contents: map[string]jsonnet.Contents{}}
	for _, library := range settings.ItemsAt("libs") {
		name := workspace.InRevisionOf(dir, path.Join(".", library.Text))
		files.libraries = slices.Insert(files.libraries, 0, name) // the last one wins
	}
	vm := jsonnet.MakeVM()
	vm.Importer(files)
	vm.SetTraceOut(io.Discard)
	bind(settings.ItemsAt("extVars"), vm.ExtVar, vm.ExtCode)
	bind(settings.ItemsAt("tlas"), vm.TLAVar, vm.TLACode)
	var output string
	program, _, err := vm.ImportAST("", name)
	if err == nil {
		output, err = vm.Evaluate(program)
	}
	result := evaluation{files: files.read}
	switch {
	case err != nil:
		result.err = files.failure(name, err)
	case len(output) > maxJsonnetOutput:
		result.err = diag.Errorf(diag.InFile(name), "Jsonnet gives more than the limit of 32 MiB").
			Under("limit", "").
			Fix("split the file")
	default:
		result.objects, result.err = jsonnetObjects(output, files.read, settings)
	}
	return result
}

func bind(variables []*values.Node, asText, asCode func(name, value string)) {
	for _, variable := range variables {
		if isTrue(variable.Find("code")) {
			asCode(variable.TextAt("name"), variable.TextAt("value"))
		} else {
			asText(variable.TextAt("name"), variable.TextAt("value"))
		}
	}
}

// importer gives Jsonnet the files that a clone of the repository has, and no other.
type importer struct {
	w         *workspace.Workspace
	libraries []string
	contents  map[string]jsonnet.Contents
	read      []*source.File
	// missed says that an import was not found.
	missed bool
}

// Import looks beside the importing file, and then in the libraries.
func (i *importer) Import(from, imported string) (jsonnet.Contents, string, error) {
	for _, dir := range append([]string{path.Dir(from)}, i.libraries...) {
		name := path.Join(dir, imported)
		if contents, isRead := i.contents[name]; isRead {
			return contents, name, nil
		}
		if path.IsAbs(imported) || !i.w.IsFile(name) || i.w.IsPrivate(name) {
			continue
		}
		file, err := i.w.Read(name)
		if err != nil {
			break
		}
		data, err := i.w.Bytes(name) // Argo CD decrypts nothing
		i.contents[name], i.read = jsonnet.MakeContentsRaw(data), append(i.read, file)
		return i.contents[name], name, err
	}
	i.missed = true
	return jsonnet.Contents{}, "", fs.ErrNotExist
}

// failure keeps only the place of Jsonnet's error, whose message may quote a value.
func (i *importer) failure(name string, err error) error {
	var places []ast.LocationRange
	if static, ok := err.(interface{ Loc() ast.LocationRange }); ok { //nolint:errorlint // its type is internal
		places = append(places, static.Loc())
	}
	if runtime, ok := errors.AsType[jsonnet.RuntimeError](err); ok {
		for _, frame := range runtime.StackTrace {
			places = append(places, frame.Loc)
		}
	}
	at := diag.InFile(name)
	for _, place := range places { // the innermost comes last
		if _, isRead := i.contents[place.FileName]; isRead && place.Begin.Line > 0 {
			at = diag.InFile(place.FileName).At(place.Begin.Line, place.Begin.Column)
		}
	}
	if i.missed {
		return invalid(&values.Node{Origin: at}, "Jsonnet does not find this import in the repository").
			Fix("commit the file, or name its folder under directory.jsonnet.libs")
	}
	return invalid(&values.Node{Origin: at}, "Jsonnet stops here").Fix("run jsonnet on %s to see why", name)
}

func jsonnetObjects(output string, files []*source.File, settings *values.Node) ([]*values.Node, error) {
	start := diag.InFile(files[0].Name).At(1, 1)
	start.Via = diag.ViaTemplate
	var plain any
	_ = json.Unmarshal([]byte(output), &plain) // what is no JSON is no object either
	root := values.FromPlain(plain, start)
	placeLiterals(root, "", literalsIn(files, settings))
	all := []*values.Node{root}
	if root.Kind == values.List {
		all = root.Items
	}
	var objects []*values.Node
	for _, object := range all {
		switch {
		case object.Kind == values.Null:
		case object.TextAt("kind") == "":
			return nil, invalid(root, "this file gives something else than an object or a list of them").
				Fix("name a library .libsonnet, or leave the file out with directory.exclude")
		default:
			objects = append(objects, manifest.OpenListNodes(object)...)
		}
	}
	if slices.ContainsFunc(objects, func(object *values.Node) bool { return object.TextAt("kind") == "Secret" }) {
		for _, file := range files {
			file.MarkSecret()
		}
	}
	return objects, nil
}

// literal is a value as it stands in a file, with or without the key before it.
type literal struct{ key, text string }

var literalPattern = regexp.MustCompile(
	`(?:["']?([\w./-]+)["']?\s*\+?:{1,3}\s*)?(?:'([^']*)'|"([^"]*)"|\b(\d[\d.]*|true|false)\b)`)

// literalsIn lists the lines on which each literal stands.
func literalsIn(files []*source.File, settings *values.Node) map[literal][]diag.Origin {
	places := map[literal][]diag.Origin{}
	for _, variable := range slices.Concat(settings.ItemsAt("extVars"), settings.ItemsAt("tlas")) {
		if value := variable.Find("value"); value != nil {
			places[literal{text: value.Text}] = append(places[literal{text: value.Text}], value.Origin)
		}
	}
	for _, file := range files {
		for i, line := range file.Lines() {
			for _, match := range literalPattern.FindAllStringSubmatch(line, -1) {
				at, text := diag.InFile(file.Name).At(i+1, 0), match[2]+match[3]+match[4]
				for _, key := range slices.Compact([]string{"", match[1]}) {
					places[literal{key, text}] = append(places[literal{key, text}], at)
				}
			}
		}
	}
	return places
}

// placeLiterals gives a value the line of its literal, if just one has it. Jsonnet itself reports no positions.
func placeLiterals(node *values.Node, key string, places map[literal][]diag.Origin) {
	for name, field := range node.Fields {
		placeLiterals(field, name, places)
	}
	for _, item := range node.Items {
		placeLiterals(item, "", places)
	}
	found := places[literal{key, node.Text}]
	if found == nil {
		found = places[literal{text: node.Text}]
	}
	if node.Kind == values.Scalar && len(found) == 1 {
		node.Origin, node.ValueAt = found[0], found[0]
		node.Origin.Via = diag.ViaTemplate
	}
}

package lint

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// maxRepairs bounds the renders that are spent on a chart which keeps failing.
const maxRepairs = 12

// rendering is as much of a pinned render as can be had. It goes on past fail and required, and leaves out each key
// of the user's and each template that stops it. It is shared between the checks, which must not change it.
type rendering struct {
	// Pinned has no files if nothing could be rendered.
	*engine.Pinned
	// objects holds the documents of each of the Files, except for the notes and the files that are not YAML.
	objects map[string][]*values.Node
	// user is the user's values, without the keys that stop the render.
	user  map[string]any
	stops []stop

	cache   *Cache
	prober  *engine.Prober
	ctx     context.Context
	trace   *provenance.Trace
	chart   *engine.Chart
	options engine.RenderOptions
}

// stop is one failure of a render.
type stop struct {
	// file is the template as Helm names it, or "".
	file, message string
	// notYAML says that the template ran, and that Helm cannot read its output.
	notYAML bool
	// isLookup says that it fails because lookup finds nothing here.
	isLookup bool
	// key is the key of the user's that is to blame, or nil.
	key *values.Key
}

func render(ctx context.Context, in Input) *rendering {
	if in.Render == nil || in.Trace == nil {
		return nil
	}
	r := &rendering{user: in.User.Values, ctx: ctx, trace: in.Trace, chart: in.Chart.Chart, options: *in.Render}
	r.options.Lenient, r.cache = true, in.Cache
	if !in.Chart.Engine.Admits(r.chart, r.options) { // the cluster's version is not known here
		r.chart = new(*r.chart)
		r.chart.Metadata = engine.CopyMetadata(r.chart.Metadata)
		r.chart.Metadata.KubeVersion = ""
	}
	keys := switchesFirst(in.User.Root.Keys())
	for ctx.Err() == nil {
		failure := r.attempt()
		if failure == nil {
			return r
		}
		if r.needsLookup(*failure) {
			failure.isLookup = true
		} else if i := r.culprit(keys, *failure); i >= 0 && isMalformed(keys[i], *failure) {
			failure.key = new(keys[i])
			r.user = values.Without(r.user, keys[i].Path)
			keys = slices.Delete(keys, i, i+1)
		}
		r.stops = append(r.stops, *failure)
		if len(r.stops) == maxRepairs || failure.key == nil && !r.leaveOut(r.callerOf(*failure)) {
			return r
		}
	}
	return nil
}

// again renders other values of the user's in the way that this render was made.
func (r *rendering) again(user map[string]any) (*engine.Pinned, error) {
	return engine.RenderPinned(r.trace.Chart.Engine, r.chart, user, r.options, engine.FirstSeed)
}

// attempt renders and parses, and returns the first failure.
func (r *rendering) attempt() *stop {
	var err error
	r.objects = map[string][]*values.Node{}
	if len(r.stops) == 0 && r.chart == r.trace.Chart.Chart {
		r.prober = r.trace.Prober(r.options)
	} else {
		r.prober = engine.NewProber(r.trace.Chart.Engine, r.chart, r.user, r.options)
	}
	if r.Pinned, err = r.prober.Own(); err != nil {
		return stopOf(err)
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Files)), func(file string) bool {
		return engine.IsNotes(file) || strings.TrimSpace(r.Files[file]) == ""
	})
	parsed, failures := make([][]*values.Node, len(files)), make([]*stop, len(files))
	_ = workers.Each(r.ctx, files, func(i int, file string) { // Run reports a cancelled context
		parsed[i], failures[i] = r.cache.parseOutput(file, r.Files[file])
	})
	var first *stop
	for i, file := range slices.Backward(files) {
		r.objects[file] = parsed[i]
		if failures[i] != nil {
			first = failures[i]
		}
	}
	return first
}

// Helm gives the template that failed only in the text of its error.
var failedFile = regexp.MustCompile(`[^\s("]+?/templates/[^:)"\n]+`)

func stopOf(err error) *stop {
	return &stop{file: failedFile.FindString(err.Error()), message: err.Error()}
}

// switchesFirst orders the keys so that a feature is on before its values arrive, and those get the blame.
func switchesFirst(keys []values.Key) []values.Key {
	rank := func(key values.Key) int {
		switch key.Value.(type) {
		case bool:
			return 0
		case string:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(keys, func(a, b values.Key) int { return rank(a) - rank(b) })
	return keys
}

// culprit adds the keys one by one, by bisection, and returns the index of the one that brings the failure, or -1.
func (r *rendering) culprit(keys []values.Key, failure stop) int {
	fails := func(count int) bool {
		if r.ctx.Err() != nil {
			return true
		}
		pinned, err := r.again(values.PutAll(nil, keys[:count]))
		if err != nil {
			return err.Error() == failure.message
		}
		_, broken := parseOutput(failure.file, pinned.Files[failure.file])
		return failure.notYAML && broken != nil
	}
	if failure.file == "" || fails(0) {
		return -1
	}
	return sort.Search(len(keys)-1, func(i int) bool { return fails(i + 1) })
}

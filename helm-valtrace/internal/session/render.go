package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"k8s.io/utils/dump"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/cache"
	"kustz-valtrace/shared/values"
)

// errNotRendered stands for Helm's message, which may quote a value.
var errNotRendered = errors.New("the chart cannot be rendered")

// Render is helm template, for a chart that generates releases. Its output is input to a provider and is not masked.
// Both sides of a change, and later runs, share the render of the same chart and values.
func (s *Session) Render(ctx context.Context, t target.Target) ([]provider.RenderedFile, error) {
	var files []provider.RenderedFile
	a := answer(ctx, s.newJob(t, nil), func(ctx context.Context, job *Job) (none struct{}, err error) {
		job.generates = true
		job.Secrets.Show = s.AllSecrets == nil // nothing of this job is printed, so it need not learn any
		chart, user, err := job.Load(ctx)
		if err == nil {
			files, err = job.renderOnce(chart, user)
		}
		if err != nil {
			return none, errNotRendered // or Helm's engine would be asked for its words
		}
		return none, nil
	})
	if a.Err != nil {
		return nil, errNotRendered
	}
	return files, nil
}

func (j *Job) renderOnce(chart *provenance.Chart, user *layer.Stack) ([]provider.RenderedFile, error) {
	options := j.RenderOptions()
	key := cache.KeyOf(chart.Engine.Version(), chart.Digest(), values.Digest(user.Values), dump.ForHash(options))
	store := j.Cache
	if slices.ContainsFunc(user.Layers, func(l layer.Layer) bool { return l.Getter != "" }) {
		store = nil // the plugin may have decrypted them
	}
	return cmp.Or(j.first, j.Session).renders.Get(key, func() ([]provider.RenderedFile, error) {
		if files, found := cache.Get[[]provider.RenderedFile](store, key); found {
			return files, nil
		}
		files, err := j.documents(chart, user, options)
		if err == nil {
			cache.Put(store, key, files)
		}
		return files, err
	})
}

// documents are those that helm template would print, in the order of their files.
func (s *Session) documents(
	chart *provenance.Chart, user *layer.Stack, options engine.RenderOptions,
) (files []provider.RenderedFile, err error) {
	pinned, err := engine.RenderPinned(chart.Engine, chart.Chart, user.Values, options, engine.FirstSeed)
	if err != nil {
		return nil, err
	}
	for _, document := range engine.Documents(pinned.Files) {
		text := withoutSpecOfApplication(document.Text)
		takes := func() (bool, error) { return chart.Engine.Takes(text) }
		isTaken, err := cmp.Or(s.first, s).taken.Get(sha256.Sum256([]byte(text)), takes)
		if err != nil {
			return nil, err
		}
		if isTaken {
			files = append(files, provider.RenderedFile{Template: document.File, Text: document.Text + "\n"})
		}
	}
	return files, nil
}

// withoutSpecOfApplication leaves out what Helm has no use for, and what the provider parses and judges.
func withoutSpecOfApplication(document string) string {
	const start = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	head, _, _ := strings.Cut(document, "\nspec:")
	if strings.HasPrefix(head, start) && strings.Contains(head, "\nmetadata:") {
		return head
	}
	return document
}

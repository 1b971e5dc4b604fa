package valtrace_test

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"oras.land/oras-go/v2/registry/remote"

	"kustz-valtrace/internal/testenv"
)

const (
	fluxImage = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: db}, spec: {url: "ADDRESS/db", %s}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db}, spec: {chartRef: {kind: OCIRepository, name: db}}}`
	fluxRepository = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: r}, spec: {url: "ADDRESS", type: oci, insecure: true}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db}, spec: {chart: {spec: {chart: db, version: "%s", sourceRef: {kind: HelmRepository, name: r}}}}}`
	argoImage = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: db}, spec: {source: {repoURL: "ADDRESS/db", path: ., targetRevision: "%s", helm: {releaseName: db}}}}`
)

// The expected versions follow getArtifactRef in Flux's source-controller, and resolveRevision in Argo CD.
func TestTagsResolveAsInTheController(t *testing.T) {
	s := testenv.NewHelmUser(t, 4)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	host := server.Listener.Addr().String()
	s.Write("db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
	for _, version := range []string{"1.0.0", "1.1.0-rc.1", "1.1.0", "v0.5.0", "2.0.0+b1"} {
		s.Write("db/values.yaml", "version: is "+version+".")
		s.Run("helm", "package", "db", "--version", version)
		s.Run("helm", "push", "db-"+version+".tgz", "oci://"+host, "--plain-http")
	}
	repository, err := remote.NewRepository(host + "/db")
	if err != nil {
		t.Fatal(err)
	}
	repository.PlainHTTP = true
	first, err := repository.Resolve(t.Context(), "1.0.0")
	if err != nil {
		t.Fatal(err)
	}
	for _, alias := range []string{"latest", "stable"} {
		if err := repository.Tag(t.Context(), first, alias); err != nil {
			t.Fatal(err)
		}
	}
	const chartLayer = "layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip}, "
	for _, c := range []struct{ form, ref, flag, want string }{
		{fluxImage, `ref: {semver: ">=1.0.0-0", semverFilter: ".*-rc.*"}`, "--plain-http", "is 1.1.0-rc.1."},
		{fluxImage, `ref: {semver: ">=1.0.0-0", semverFilter: ".*-rc.*"}`, "--offline", "is 1.1.0-rc.1."},
		{fluxImage, `ref: {semver: "*"}`, "--plain-http", "is 1.1.0."},
		{fluxImage, `ref: {semver: ">=1.0.0-0", semverFilter: ".*-rc.*"}`, "--offline", "is 1.1.0-rc.1."},
		{fluxImage, chartLayer + `ref: {semver: "*"}`, "--plain-http", "is 2.0.0+b1."},
		{fluxImage, `interval: 1h`, "--plain-http", "is 1.0.0."},
		{fluxImage, `ref: {tag: stable}`, "--plain-http", "is 1.0.0."},
		{fluxImage, `ref: {semver: "0.x"}`, "--plain-http", "is v0.5.0."},
		{fluxImage, `ref: {semver: "3.x"}`, "--plain-http", "no tag matches 3.x"},
		{fluxImage, `insecure: true, ref: {tag: 1.1.0}`, "--offline=false", "is 1.1.0."},
		{fluxImage, `ref: {tag: 1.1.0}`, "--offline=false", "cannot get the chart"},
		{fluxRepository, "1", "--offline=false", "is 1.1.0."},
		{argoImage, first.Digest.String(), "--plain-http", "is 1.0.0."},
		{argoImage, "stable", "--plain-http", "is 1.0.0."},
		{argoImage, "<1", "--plain-http", "is v0.5.0."},
		{argoImage, "*", "--plain-http", "is 2.0.0+b1."},
	} {
		s.Write("repo/app.yaml", strings.ReplaceAll(fmt.Sprintf(c.form, c.ref), "ADDRESS", "oci://"+host))
		result := s.Try("helm", "valtrace", "trace", "--all", "--from", "repo", "--root", "repo", c.flag)
		if !strings.Contains(result.Stdout+result.Stderr, c.want) {
			t.Errorf("%s %s: want %q, got %+v", c.ref, c.flag, c.want, result)
		}
	}
}

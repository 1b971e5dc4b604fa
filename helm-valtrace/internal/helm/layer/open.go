package layer

import (
	"bytes"
	"errors"
	"net/url"
	pathpkg "path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Download is a file that one of Helm's getters has fetched.
type Download struct {
	// Name is fit for reports, and belongs to this address alone.
	Name string
	Data []byte
	// Getter is the scheme if a getter plugin fetched the file, and "" if Helm itself did.
	Getter string
}

// open reads what Helm takes as a file: a path, "-" or a URL. getter is as in Layer.
// The file is nil if it is optional and missing.
func (r *Reader) open(path string, in target.Layer) (file *source.File, getter string, err error) {
	if in.IsDeclared() {
		file, err = r.openDeclared(path, in.Optional)
		return file, "", err
	}
	if strings.TrimSpace(path) == "-" {
		file, err = r.Workspace.Files.ReadOnce(Stdin, r.Stdin)
		return file, "", err
	}
	download, err := r.download(path)
	if err != nil {
		return nil, "", err
	}
	if download == nil {
		file, err = r.Workspace.Unconfined().Read(r.Workspace.Name(path))
	} else {
		file, err = r.keep(download)
		getter = download.Getter
	}
	if err == nil {
		r.Secrets.PublishFile([]byte(file.Name))
	}
	return file, getter, err
}

// openDeclared reads what a repository names. That may be a stranger's, so it gets no plugin run and no pipe read.
func (r *Reader) openDeclared(name string, optional bool) (*source.File, error) {
	scheme, _, isURL := strings.Cut(name, "://")
	switch {
	case !isURL && r.Workspace.IsPrivate(name) && r.Workspace.Exists(name) && !r.trusts(name):
		return nil, unreadable("git ignores the file, and the report may be published")
	case !isURL:
		if optional && r.Workspace.Check(name) == nil && !r.Workspace.Exists(name) {
			return nil, nil
		}
		r.Secrets.PublishFile([]byte(name))
		return r.Workspace.Read(name)
	case scheme != "http" && scheme != "https":
		return nil, unreadable("a repository cannot make valtrace run the Helm plugin for " + scheme + "://")
	case r.Offline:
		return nil, unreadable("--offline downloads nothing")
	case !r.trusts(name):
		return nil, unreadable("only the change names its address, so that is not asked")
	}
	download, err := r.download(name)
	if err != nil {
		return nil, err
	}
	return r.keep(download)
}

func (r *Reader) trusts(name string) bool { return r.Trusts == nil || r.Trusts(name) }

func (r *Reader) openInChart(in target.Layer) (*source.File, error) {
	name := pathpkg.Clean(in.ChartFile)
	if data := r.Chart.File(name); data != nil {
		return r.Workspace.Files.ReadOnce(r.Chart.Origin(name).Source, bytes.NewReader(data))
	}
	if in.Optional {
		return nil, nil
	}
	return nil, diag.Errorf(in.Origin, "the chart %s has no file %s", r.Chart.Label(), in.ChartFile).
		Under("unreadable", "").Fix("check the path, which starts at the chart's folder")
}

func (r *Reader) keep(download *Download) (*source.File, error) {
	file, err := r.Workspace.Files.ReadOnce(download.Name, bytes.NewReader(download.Data))
	if err == nil && mayDecrypt(download.Getter) {
		file.MarkSecret()
	}
	return file, err
}

// mayDecrypt takes any getter plugin for one that decrypts, unless it is known only to carry files.
func mayDecrypt(scheme string) bool {
	carriers := []string{"", "s3", "gs", "az", "azblob", "blob", "cm", "github", "artifactory"}
	return !slices.Contains(carriers, scheme) && !strings.HasPrefix(scheme, "git+")
}

// download returns nil for a path on disk.
func (r *Reader) download(path string) (*Download, error) {
	place := diag.InFile(Redact(path))
	address, err := url.Parse(path)
	if parsing, ok := errors.AsType[*url.Error](err); ok {
		if place.Source != path {
			return nil, diag.Errorf(place, "this is not a valid URL").
				Fix("percent-encode the signs in its user name and password")
		}
		return nil, diag.Errorf(place, "Helm reads every path as a URL first, and refuses this one: %v", parsing.Err).
			Fix("put ./ before a name with a colon; rename one with a %%")
	}
	if address.Scheme == "" {
		return nil, nil
	}
	if r.Offline && strings.Contains(path, "://") {
		return nil, diag.Errorf(place, "--offline downloads nothing, and runs no getter plugin").
			Fix("save the file, or leave out --offline")
	}
	download, err := r.Download(path)
	if download != nil || err != nil || !strings.Contains(path, "://") {
		return download, err
	}
	// Helm reads it as a path now, which next to never exists.
	if r.Workspace.Unconfined().Exists(r.Workspace.Name(path)) {
		return nil, nil
	}
	return nil, diag.Errorf(place, "Helm has no downloader for %s://", address.Scheme).
		Fix("install the Helm plugin that provides it")
}

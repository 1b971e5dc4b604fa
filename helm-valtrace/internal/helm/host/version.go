package host

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
)

// released matches the version of a release, and not the one that Go makes up for a commit.
var released = regexp.MustCompile(`^v[34](\.\d+){1,2}(-(alpha|beta|rc)\.\d+)?(\+\S+)?$`)

// Version returns the launcher's version, such as v3.19.4, or "" if there is none or it does not say.
// Running Helm takes longer than a whole trace, so the answer is read from the binary or from the cache if it can be.
func (h Helm) Version(ctx context.Context) string {
	if h.Bin == "" {
		return ""
	}
	path, _ := exec.LookPath(h.Bin) // then it cannot be read either
	info, err := buildinfo.ReadFile(path)
	file, statErr := os.Stat(path)
	if err != nil || statErr != nil || !strings.HasPrefix(info.Main.Path, "helm.sh/helm/") {
		return h.askVersion(ctx) // a wrapper may start another Helm each time
	}
	if released.MatchString(info.Main.Version) {
		return info.Main.Version
	}
	key := sha256.Sum256(fmt.Append(nil, path, file.Size(), file.ModTime().UnixNano(), info))
	cached := helmpath.CachePath("valtrace", fmt.Sprintf("version-%x", key))
	if known, _ := os.ReadFile(cached); strings.HasSuffix(string(known), "\n") { // or it is not written in full
		return strings.TrimSpace(string(known))
	}
	version := h.askVersion(ctx)
	if version == "" {
		return filepath.Base(info.Main.Path)
	}
	if os.MkdirAll(filepath.Dir(cached), 0o700) == nil {
		_ = os.WriteFile(cached, []byte(version+"\n"), 0o600) // without it the next run asks again
	}
	return version
}

func (h Helm) askVersion(ctx context.Context) string {
	version, _ := h.command(ctx, "version", "--template", "{{.Version}}").Output() // which is empty on an error
	return strings.TrimSpace(string(version))
}

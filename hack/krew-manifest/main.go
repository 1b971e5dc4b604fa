// Command krew-manifest renders .krew.yaml as krew-release-bot does, but offline: the checksums come from
// the archives in a folder, and a platform that has none there is left out.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

var unbuilt = regexp.MustCompile(`(?m)^  - selector:\n(?:      .*\n)*    unbuilt\n(?:    .*\n)*`)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: krew-manifest TEMPLATE TAG FOLDER")
	}
	manifest, err := render(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(manifest)
}

func render(file, tag, folder string) (string, error) {
	addURIAndSha := func(uri, _ string) (string, error) {
		archive, err := os.ReadFile(filepath.Join(folder, path.Base(uri)))
		if errors.Is(err, fs.ErrNotExist) {
			return "unbuilt", nil
		}
		return fmt.Sprintf("uri: %s\n    sha256: %x", uri, sha256.Sum256(archive)), err
	}
	parsed, err := template.New(filepath.Base(file)).Funcs(template.FuncMap{"addURIAndSha": addURIAndSha}).ParseFiles(file)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if err := parsed.Execute(&text, struct{ TagName string }{tag}); err != nil {
		return "", err
	}
	if !strings.Contains(text.String(), "sha256: ") {
		return "", fmt.Errorf("%s holds no archive that %s names", folder, file)
	}
	return unbuilt.ReplaceAllString(text.String(), ""), nil
}

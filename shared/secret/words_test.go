package secret_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kustz-valtrace/shared/secret"
)

// A message is a quoted string with a space in it. Help and examples stand in back quotes, and are never masked.
func wordsOfMessages(t *testing.T) []string {
	t.Helper()
	root, words := os.DirFS("../.."), map[string]bool{}
	word, verb := regexp.MustCompile(`[a-z]{4,}`), regexp.MustCompile(`%[^a-z]*[a-z]`)
	for _, folder := range []string{"helm-valtrace", "kubectl-kustz", "internal", "shared"} {
		err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.Contains(name, "test") || path.Dir(name) == "shared/secret" {
				return err
			}
			data, err := fs.ReadFile(root, name)
			var source scanner.Scanner
			source.Init(token.NewFileSet().AddFile(name, -1, len(data)), data, nil, 0)
			for _, kind, literal := source.Scan(); kind != token.EOF; _, kind, literal = source.Scan() {
				if text, _ := strconv.Unquote(literal); kind == token.STRING && literal[0] == '"' && strings.Contains(text, " ") {
					for _, one := range word.FindAllString(strings.ToLower(verb.ReplaceAllString(text, " ")), -1) {
						words[one] = true
					}
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return slices.Sorted(maps.Keys(words))
}

func TestDocsOwnWordsAreNeverMasked(t *testing.T) {
	words := wordsOfMessages(t)
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile("words.txt", []byte("\n"+strings.Join(words, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	var collector secret.Collector
	collector.Add(words...)
	redactor := collector.Freeze()
	if masked := slices.DeleteFunc(words, func(word string) bool { return redactor.Text(word) == word }); len(masked) > 0 {
		t.Errorf("as a password, these words would leave a gap in a message; run make docs: %s", masked)
	}
}

package editor_test

import (
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestNeovimWithTheLinesOfTheManual(t *testing.T) {
	s := newRepository(t)
	_, lines, _ := strings.Cut(testenv.ReadFile(t, testenv.Path("docs", "guides", "editor.md")), "```lua\n")
	lines, _, _ = strings.Cut(lines, "```")
	settings := filepath.Join(t.TempDir(), "init.lua")
	testenv.WriteFile(t, settings, lines)
	script := testenv.Path("e2e", "editor", "testdata", "neovim.lua")
	contains(t, s.Run(testenv.Tool(t, "nvim"), "--headless", "-n", "-i", "NONE", "-u", settings, "-l", script),
		"unknown-key at pullPolcy\n",
		`image: {tag: "😀", pullPolicy: Never}`,
		"this line **wins**", "imagePullPolicy",
		"charts/shop/values.yaml:6\n")
}

package review_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/review"
)

// everywhere puts one text into each place of a report that holds the user's.
func everywhere(text string) review.Report {
	app := changed(text, map[string]any{"long": "a\n" + text + "\nb\n"}, map[string]any{"long": "c\n" + text + "\n" + text + "\n", "z" + text: text})
	app.Upgrade = &review.Upgrade{From: text, To: text}
	app.Findings.Add(diag.Warnf(diag.InFile(text).At(1, 1), "%s\n%s", text, text).Fix("%s", text))
	app.Ineffective = []review.Ineffective{{Key: text, Origin: line(2), Reason: text}}
	app.Notes = []string{text}
	return review.Report{Base: text, Apps: []review.App{app, scaled("other")}, Notes: []string{text}}
}

func parse(t *testing.T, format string, report review.Report) *html.Node {
	t.Helper()
	page := printed(t, format, report)
	if format == "markdown" {
		var out strings.Builder
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
		if err := markdown.Convert([]byte(page), &out); err != nil {
			t.Fatal(err)
		}
		page = out.String()
	}
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// outline lists the elements of a page, apart from those for code.
func outline(root *html.Node) (tags []string) {
	for node := range root.Descendants() {
		if node.Type == html.CommentNode || node.Type == html.ElementNode && node.Data != "code" && node.Data != "wbr" {
			tags = append(tags, node.Data)
		}
	}
	return tags
}

func TestUsersTextStaysText(t *testing.T) {
	for _, text := range []string{
		"`", "a`b``c", "```", "a|b", `a\|b`, `a\`, "<img src=x onerror=a>", "</details>", "</script>", "<!--", "@team", "#12",
		"[a](http://b.c)", "www.example.com", "**a**", "_a_", "# a", "- a", "1. a", "~~~", "&amp;", ":tada:", "/merge", `"><a`,
	} {
		for _, format := range []string{"markdown", "html"} {
			got, want := parse(t, format, everywhere(text)), parse(t, format, everywhere("a.b"))
			if !slices.Equal(outline(got), outline(want)) {
				t.Errorf("%s changes the shape of the %s:\n%s", text, format, printed(t, format, everywhere(text)))
			}
			shown := ""
			for node := range got.Descendants() {
				if node.Type != html.TextNode {
					continue
				}
				shown += node.Data
				if format == "markdown" && node.Parent.Data != "code" && strings.ContainsAny(node.Data, "@#/") {
					t.Errorf("a forge could read %q, which is not code", node.Data)
				}
			}
			if !strings.Contains(shown, text) {
				t.Errorf("the %s does not show %s", format, text)
			}
		}
	}
}

func attribute(node *html.Node, name string) string {
	for _, attr := range node.Attr {
		if attr.Key == name {
			return attr.Val
		}
	}
	return ""
}

func TestHTMLLinksEachCauseToItsLine(t *testing.T) {
	lines, links := map[string]string{}, map[string]string{}
	for node := range parse(t, "html", shop()).Descendants() {
		if id := attribute(node, "id"); id != "" && node.Data == "span" {
			lines["#"+id] = node.LastChild.Data
		}
		if target := attribute(node, "href") + attribute(node, "src"); target != "" {
			links[node.FirstChild.Data] = target
		}
	}
	want := map[string]string{"base.yaml:4": "replicaCount: 3", "base.yaml:2": "logLevel: info"}
	for place, text := range want {
		if got := lines[links[place]]; got != text {
			t.Errorf("%s leads to %q, want %q", place, got, text)
		}
	}
	if len(links) != len(want) {
		t.Errorf("the page links to %v", links)
	}
	if page := printed(t, "html", shop()); strings.Contains(page, "hunter2") || !strings.Contains(page, "password: &lt;masked") {
		t.Errorf("the password beside the causes is not masked:\n%s", page)
	}
}

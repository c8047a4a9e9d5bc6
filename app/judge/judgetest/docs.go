package judgetest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A Page is the README, or a page of the docs.
type Page struct{ Path, Text string }

// Pages returns them all, in the order of their names.
func Pages(t testing.TB) (pages []Page) {
	paths, _ := filepath.Glob(filepath.Join(Root(t), "docs", "*.md"))
	for _, path := range append(paths, filepath.Join(Root(t), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, Page{path, string(text)})
	}
	return pages
}

// Name is the page's file name.
func (p Page) Name() string { return filepath.Base(p.Path) }

// Scripts returns the page's blocks of shell commands, in order.
func (p Page) Scripts() (scripts []string) {
	for _, block := range regexp.MustCompile("(?s)( *)```sh(\n.*?)```").FindAllStringSubmatch(p.Text, -1) {
		scripts = append(scripts, strings.TrimSpace(strings.ReplaceAll(block[2], "\n"+block[1], "\n")))
	}
	return scripts
}

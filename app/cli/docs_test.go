package cli_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

var (
	clientLine   = regexp.MustCompile(`(?m)^(git diff \| )?plumbgate ([^#\n]*)`)
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// Each page's commands run in order, in a checkout of the sample shop.
func TestCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	const pattern = `{"properties": {"nodes": {"type": "array"}, "relationships": {"type": "array"}}}`
	for _, page := range judgetest.Pages(t) {
		var repo *gittest.Repo
		for _, script := range page.Scripts() {
			for _, line := range clientLine.FindAllStringSubmatch(script, -1) {
				args := strings.Fields(line[2])
				if args[0] == "verify" {
					continue // it needs a ledger, and the server's tests run it
				}
				if repo == nil {
					repo, _ = shopRepo(t, gittest.Files{"docs/shop.pattern.json": pattern})
				}
				if args[0] == "init" {
					repo.Write(gittest.Files{".plumbgate": gittest.Deleted, "docs": gittest.Deleted})
				}
				input := ""
				if line[1] != "" {
					input = repo.Git("diff")
				}
				if run := plumbgate(t, repo.Dir, input, args...); run.code != 0 {
					t.Errorf("%s: plumbgate %s: %+v", page.Name(), line[2], run)
				}
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	changelog := filepath.Join(judgetest.Root(t), "CHANGELOG.md")
	changes, err := os.ReadFile(changelog)
	if err != nil {
		t.Fatal(err)
	}
	pages, anchors := append(judgetest.Pages(t), judgetest.Page{Path: changelog, Text: string(changes)}), map[string][]string{}
	for _, page := range pages {
		anchors[page.Path] = anchorsOf(page)
	}
	for _, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(page.Text, -1) {
			target, anchor := filepath.Join(filepath.Dir(page.Path), cmp.Or(link[1], page.Name())), link[2]
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s links to %s#%s, which does not exist", page.Name(), link[1], anchor)
			}
		}
	}
}

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page judgetest.Page) (anchors []string) {
	for _, heading := range headingLine.FindAllStringSubmatch(codeBlock.ReplaceAllString(page.Text, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

var (
	clientLine   = regexp.MustCompile(`(?m)^(git diff \| )?plumbgate ([^#\n]*)`)
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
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
	for _, page := range judgetest.Pages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(page.Text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page.Path), link[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Name(), link[1])
			}
		}
	}
}

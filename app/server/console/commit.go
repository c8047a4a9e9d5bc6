package console

import (
	"net/http"
	"net/url"

	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// maxStories bounds the changes that a commit's page tells of. More than one has
// it only where it reached several branches or repositories.
const maxStories = 10

// search takes a commit's id to its page, and any other words to the list of changes.
func (c *console) search(r *request) error {
	if commit := asCommit(r.Field("q")); commit != "" {
		return r.redirect(r.Path("commits", commit))
	}
	return r.redirect(r.Path("changes") + "?q=" + url.QueryEscape(r.Field("q")))
}

// commit tells how one came to be on a branch or, failing that, in which pull request it was judged.
func (c *console) commit(r *request) error {
	page := struct {
		Commit  string
		Stories []story
	}{Commit: asCommit(r.PathValue("commit"))}
	if page.Commit == "" {
		return errNotFound
	}
	landed, judged := r.query(), r.query(chain.Types(chain.Verdict{})...)
	landed.Landed, judged.Commit = page.Commit, page.Commit
	seen := map[rollup.Key]bool{}
	for _, q := range []store.Query{landed, judged} {
		events, err := c.Ledger.List(r.Context(), q)
		if err != nil {
			return err
		}
		for _, event := range events {
			if key := rollup.KeyOf(event); !seen[key] && len(seen) < maxStories {
				s, err := r.storyOf(event)
				if err != nil {
					return err
				}
				seen[key], page.Stories = true, append(page.Stories, s)
			}
		}
	}
	if page.Stories == nil {
		r.status = http.StatusNotFound
	}
	return r.show("commit", "Commit "+page.Commit[:7], page)
}

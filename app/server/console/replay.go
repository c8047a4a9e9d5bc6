package console

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const replayTimeout = 8 * time.Minute

func (c *console) replay(r *request) (outcome, error) {
	v, err := r.viewed()
	if err != nil {
		return outcome{}, err
	}
	deep := r.Field("deep") != ""
	if !v.Replayable || deep && !v.IsVerdict() {
		return outcome{}, invalid("This event cannot be replayed in that way.")
	}
	result, failure := c.rerun(r, v.Event, deep)
	record := chain.Replay{Failed: 1}
	if failure == nil {
		record = result.Event()
	}
	record.Deep = deep
	if _, err := c.Ledger.Append(r.Context(), chain.Draft{Tenant: r.Tenant, Subject: v.About(r.Viewer.Account.Login), Body: record}); err != nil {
		return outcome{}, err
	}
	if failure != nil {
		cause, _, _ := strings.Cut(c.Scrubber.Text(failure.Error()), "\n")
		return withNotice(r.pageOf(v.Event), warn, "The replay could not run.", cause)
	}
	n := noticeOf(result, deep)
	if len(v.Unseen) > 0 {
		n.Differences = nil
	}
	return outcome{r.pageOf(v.Event), &n}, nil
}

func (c *console) rerun(r *request, event *chain.Event, deep bool) (replay.Result, error) {
	ctx, cancel := context.WithTimeout(r.Context(), replayTimeout)
	defer cancel()
	if !deep {
		return c.replayer.Replay(ctx, event)
	}
	return c.replayer.Deep(ctx, event, func(ctx context.Context, recorded *fact.Snapshot) (*fact.Snapshot, error) {
		repo, err := r.repoOf(event)
		if err != nil {
			return nil, err
		}
		return c.Reobserve(ctx, repo, recorded)
	})
}

var errGone = errors.New("the server can no longer read the repository, which a plain replay does not need")

// repoOf is an event's repository, if that can still be read and is still the tenant's.
func (r *request) repoOf(event *chain.Event) (*inventory.Repo, error) {
	repo, err := r.console.Inventory.Repo(r.Context(), event.Subject.RepoID)
	switch {
	case errors.Is(err, inventory.ErrUnknown):
		return nil, errGone
	case err != nil:
		return nil, err
	case !repo.Active || repo.Tenant() != r.Tenant:
		return nil, errGone
	}
	return repo, nil
}

func noticeOf(result replay.Result, deep bool) notice {
	n := notice{Tone: good, Title: "Identical.", Differences: result.Differences}
	n.Text = "The decision ran again on the stored snapshot"
	if result.Kernel != (chain.Hash{}) {
		n.Text += fmt.Sprintf(", on kernel %s, which first made it", result.Kernel.Short())
	}
	n.Text += "."
	if deep {
		n.Text += " The commits were fetched and observed again too."
	}
	if len(result.Differences) > 0 {
		n.Tone, n.Title = bad, "Different."
		if result.Unpinned || deep {
			n.Text += " This build's engine took part, so an upgrade can be the cause."
		}
	}
	return n
}

package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const replayTimeout = 8 * time.Minute

// A notice tells how something that the viewer did turned out.
type notice struct {
	Status      int
	Tone        Tone
	Title, Text string
	Differences []replay.Difference
}

// answer shows an event's own page again, under a notice.
func (c *Console) answer(r *Request, v viewed, n notice) error {
	v.Notice, r.status = &n, n.Status
	if v.IsVerdict() {
		return c.verdict(r, v)
	}
	return c.event(r, v)
}

func (c *Console) replay(r *Request, v viewed) error {
	deep := r.Field("deep") != ""
	if !v.Replayable || deep && !v.IsVerdict() {
		return Invalid("This event cannot be replayed in that way.")
	}
	result, failure := c.rerun(r, v.Event, deep)
	record := chain.Replay{Failed: 1}
	if failure == nil {
		record = result.Event()
	}
	record.Deep = deep
	draft := chain.Draft{Tenant: r.Tenant, Subject: v.About(r.Viewer.Account.Login), Body: record}
	if _, err := c.Ledger.Append(r.Context(), draft); err != nil {
		return err
	}
	if failure != nil {
		cause, _, _ := strings.Cut(c.Scrubber.Text(failure.Error()), "\n")
		return c.answer(r, v, notice{Status: http.StatusConflict, Tone: Warn, Title: "The replay could not run.", Text: cause})
	}
	n := noticeOf(result, deep)
	if len(v.Unseen) > 0 {
		n.Differences = nil
	}
	return c.answer(r, v, n)
}

func (c *Console) rerun(r *Request, event *chain.Event, deep bool) (replay.Result, error) {
	ctx, cancel := context.WithTimeout(r.Context(), replayTimeout)
	defer cancel()
	if !deep {
		return c.replayer.Replay(ctx, event)
	}
	return c.replayer.Deep(ctx, event, func(ctx context.Context, recorded *fact.Snapshot) (*fact.Snapshot, error) {
		repo, err := c.Inventory.Repo(ctx, event.Subject.RepoID)
		if errors.Is(err, inventory.ErrUnknown) || err == nil && (!repo.Active || repo.Tenant() != r.Tenant) {
			return nil, errors.New("the App can no longer read the repository, which a plain replay does not need")
		} else if err != nil {
			return nil, err
		}
		return c.Reobserve(ctx, repo, recorded)
	})
}

func noticeOf(result replay.Result, deep bool) notice {
	n := notice{Status: http.StatusOK, Tone: Good, Title: "Identical.", Differences: result.Differences}
	n.Text = "The decision ran again on the stored snapshot"
	if result.Kernel != (chain.Hash{}) {
		n.Text += fmt.Sprintf(", on kernel %s, which first made it", result.Kernel.Short())
	}
	n.Text += "."
	if deep {
		n.Text += " The commits were fetched and observed again too."
	}
	if len(result.Differences) > 0 {
		n.Tone, n.Title = Bad, "Different."
		if result.Unpinned || deep {
			n.Text += " This build's engine took part, so an upgrade can be the cause."
		}
	}
	return n
}

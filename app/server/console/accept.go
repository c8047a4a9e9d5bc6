package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// askTimeout bounds how long a verdict's page waits to learn whether its viewer may accept.
const askTimeout = 5 * time.Second

// A review is what a verdict still asks of a person.
type review struct {
	// Pending counts the findings that wait, and Theirs those that the viewer can accept.
	Pending, Theirs int
	// Denial says why the viewer cannot accept them, if they cannot.
	Denial string
}

func (r *request) acceptRequest(verdict int64) approval.Request {
	return approval.Request{Tenant: r.Tenant, Verdict: verdict, Actor: r.Viewer.Account, Via: "console"}
}

// reviewOf asks the forge only about the latest verdict of a pull request that waits.
func (r *request) reviewOf(p *verdictPage) (waiting review) {
	isLatest := p.Story.Verdict == p.Seq && p.Story.State == rollup.Open && p.Subject.PR != 0
	if !isLatest || p.Body.Verdict.Decision != fact.ReviewRequired || p.Story.Unresolved() == 0 {
		return waiting
	}
	ctx, cancel := context.WithTimeout(r.Context(), askTimeout)
	defer cancel()
	waiting.Pending = p.Story.Unresolved()
	var err error
	waiting.Theirs, err = r.console.Approvals.MayAccept(ctx, r.acceptRequest(p.Seq))
	if denial, isDenied := errors.AsType[approval.Denial](err); isDenied {
		waiting.Denial = denial.Error()
	} else if err != nil {
		r.console.Log.Warn("cannot tell who may accept", "tenant", r.Tenant, "seq", p.Seq, "error", err)
		waiting.Denial = r.Site().Name + " did not say whether you may accept. Reload to ask again."
	}
	return waiting
}

func (c *console) accept(r *request) (outcome, error) {
	event, err := r.event()
	if err != nil {
		return outcome{}, err
	} else if !event.Is(chain.Verdict{}) {
		return outcome{}, errNotFound
	}
	change, err := c.Rollups.ReadChange(r.Context(), event)
	if err != nil {
		return outcome{}, err
	}
	if change.IsAccepted() {
		return withNotice(r.pageOf(event), info, "Accepted already, by "+strings.Join(change.Acceptors(), ", ")+".", "Nothing more was recorded.")
	}
	asked := r.acceptRequest(event.Seq)
	if asked.Reason = r.reason(); r.faulty() != nil {
		return outcome{}, errFaulty
	}
	_, err = c.Approvals.Accept(r.Context(), asked)
	if denial, isDenied := errors.AsType[approval.Denial](err); isDenied {
		_ = r.refuse("reason", "Not accepted. %s", denial)
		r.status = http.StatusForbidden
		return outcome{}, errFaulty
	} else if err != nil {
		return outcome{}, err
	}
	return withNotice(r.pageOf(event), good, "Accepted.", "It is recorded under your name, and the check follows in a moment.")
}

// explain records the reason for one of the viewer's own acceptances that had none.
func (c *console) explain(r *request) (outcome, error) {
	event, err := r.event()
	if err != nil {
		return outcome{}, err
	}
	all, err := r.acceptancesOf(rollup.KeyOf(event))
	if err != nil {
		return outcome{}, err
	}
	at := slices.IndexFunc(all, func(a acceptance) bool { return strconv.FormatInt(a.Seq, 10) == r.Field("acceptance") })
	switch {
	case at < 0 || all[at].Body.ActorID != r.Viewer.Account.ID:
		return outcome{}, errNotFound
	case !all[at].MayExplain:
		return withNotice(r.pageOf(event), info, "It has a reason already.", "A reason cannot be changed, so nothing was recorded.")
	}
	reason := r.reason()
	if err := r.faulty(); err != nil {
		return outcome{}, err
	}
	_, err = c.Ledger.Append(r.Context(), chain.Draft{
		Tenant: r.Tenant, Once: r.Field("acceptance"), Subject: all[at].About(r.Viewer.Account.Login), Body: chain.Reason{Text: reason},
	})
	if err != nil {
		return outcome{}, err
	}
	return withNotice(r.pageOf(event), good, "Your reason is recorded.", "It is shown as given afterwards, with today's date.")
}

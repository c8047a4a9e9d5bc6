package publish

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A share is the waiting findings that the same people can accept. With no approvers, any writer can.
type share struct {
	approvers []string
	findings  int
}

func (r Report) shares() (shares []share) {
	for _, f := range r.Pending() {
		approvers := policy.ApproversOf(&fact.Policy{Approvers: r.Approvers}, f)
		at := slices.IndexFunc(shares, func(s share) bool { return slices.Equal(s.approvers, approvers) })
		if at < 0 {
			at, shares = len(shares), append(shares, share{approvers: approvers})
		}
		shares[at].findings++
	}
	return shares
}

// Awaited are the people and teams of whom a review is wanted now. There are none while the
// change is refused or only observed, and none where their names may not be shown.
func (r Report) Awaited() (who []string) {
	if r.Conclusion() != forge.ActionRequired || r.Queued || r.Confidential {
		return nil
	}
	for _, s := range r.shares() {
		who = append(who, s.approvers...)
	}
	return policy.Handles(who)
}

// maxShares keeps the list of who is waited for a small part of a summary.
const maxShares = 10

// awaitedText says who can accept the findings that wait, as lines of a quotation.
func (r Report) awaitedText() string {
	if len(r.Awaited()) == 0 {
		return ""
	}
	shares := r.shares()
	var b strings.Builder
	if len(shares) > 1 {
		b.WriteString("> These findings need different people. Each accepts their own, and the check passes once all are accepted.\n>\n")
	}
	for _, s := range shares[:min(len(shares), maxShares)] {
		who := "anyone with write access"
		if len(s.approvers) > 0 {
			who = render.Approvers(s.approvers)
		}
		fmt.Fprintf(&b, "> - **Waiting for** %s: %s\n", who, render.Plural(s.findings, "finding"))
	}
	if more := len(shares) - maxShares; more > 0 {
		fmt.Fprintf(&b, "> - and %d more\n", more)
	}
	return b.String() + "\n"
}

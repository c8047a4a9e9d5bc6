package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/web"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func problem(status int, title, detail string) *web.Problem {
	return &web.Problem{Status: status, Title: title, Detail: detail}
}

// errNotFound is the one answer for what is absent and what may not be seen.
var errNotFound = problem(http.StatusNotFound, "Nothing here", "This page does not exist, or your account has no access to it.")

// invalid is the error for a request that no form of ours makes. Its text is a sentence.
func invalid(detail string) error {
	return problem(http.StatusBadRequest, "That cannot be used", detail)
}

func faultIn(err error) *chain.Fault {
	fault, _ := errors.AsType[*chain.Fault](err)
	return fault
}

func (r *request) fail(err error) {
	if errors.Is(err, auth.ErrSignedOut) {
		err = r.offerSignIn()
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if fault := faultIn(err); fault != nil {
		r.raiseAlarm(fault)
	}
	p := problemOf(err)
	if p.Status >= http.StatusInternalServerError {
		r.console.Log.Error("cannot serve a page", "route", r.Pattern, "tenant", r.Tenant, "error", err)
	}
	if r.Viewer == nil {
		// With this, the page offers to sign out even while the forge is down.
		r.Viewer, _ = r.console.Sessions.Identity(r.Request)
	}
	r.status, r.Notice = p.Status, nil
	if err := r.show("failure", p.Title, p); err != nil {
		p.ServeHTTP(r.w, r.Request)
	}
}

func problemOf(err error) *web.Problem {
	if p, ok := errors.AsType[*web.Problem](err); ok {
		return p
	}
	if fault := faultIn(err); fault != nil {
		return problem(http.StatusInternalServerError, "The evidence does not verify", fmt.Sprintf("Event %d: %s.", fault.Seq, fault.Cause))
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return errNotFound
	case errors.Is(err, store.ErrListingMismatch):
		return problem(http.StatusInternalServerError, "The lists do not match the evidence", `Ask the operator to run "plumbgate-server ledger rebuild", which makes them again from the chain.`)
	case errors.Is(err, auth.ErrNotCompleted):
		return problem(http.StatusBadRequest, "You are not signed in", "The sign-in was cancelled, took too long, or began in another browser.")
	case errors.Is(err, auth.ErrNoClient):
		return problem(http.StatusServiceUnavailable, "Sign-in is not set up", "The server needs an OAuth client: PLUMBGATE_CLIENT_ID and PLUMBGATE_CLIENT_SECRET for GitHub, or PLUMBGATE_GITLAB_CLIENT_ID and PLUMBGATE_GITLAB_CLIENT_SECRET for GitLab.")
	case errors.Is(err, auth.ErrUnreachable):
		return problem(http.StatusBadGateway, "Your code host did not answer", "Nothing is shown until it confirms your access. Try again in a moment.")
	}
	return problem(http.StatusInternalServerError, "Something went wrong", "The cause is in the server's log. Try again in a moment.")
}

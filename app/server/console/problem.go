package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Problem is an error that is shown to the person as it is.
type Problem struct {
	Status        int
	Title, Detail string
}

func (p *Problem) Error() string { return p.Title + ": " + p.Detail }

// ErrNotFound is the one answer for what is absent and what may not be seen.
var ErrNotFound error = &Problem{http.StatusNotFound, "Nothing here", "This page does not exist, or your GitHub account has no access to it."}

// Invalid is the error for input that cannot be used. Its text is a sentence.
func Invalid(format string, args ...any) error {
	return &Problem{http.StatusBadRequest, "That cannot be used", fmt.Sprintf(format, args...)}
}

func isFault(err error) bool {
	_, is := errors.AsType[*chain.Fault](err)
	return is
}

func (r *Request) fail(err error) {
	if errors.Is(err, auth.ErrSignedOut) {
		err = r.offerSignIn()
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	problem := problemOf(err)
	if problem.Status >= http.StatusInternalServerError {
		r.console.Log.Error("cannot serve a page", "route", r.Pattern, "tenant", r.Tenant, "error", err)
	}
	r.status = problem.Status
	if err := r.Show(views, "problem", problem.Title, problem); err != nil {
		http.Error(r.w, problem.Error(), problem.Status)
	}
}

func problemOf(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if fault, ok := errors.AsType[*chain.Fault](err); ok {
		return &Problem{http.StatusInternalServerError, "The evidence does not verify", fmt.Sprintf("Event %d: %s.", fault.Seq, fault.Cause)}
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return problemOf(ErrNotFound)
	case errors.Is(err, auth.ErrNotCompleted):
		return &Problem{http.StatusBadRequest, "You are not signed in", "The sign-in was cancelled, took too long, or began in another browser."}
	case errors.Is(err, auth.ErrNoClient):
		return &Problem{http.StatusServiceUnavailable, "Sign-in is not set up", auth.ErrNoClient.Error() + " on this server."}
	case errors.Is(err, auth.ErrUnreachable):
		return &Problem{http.StatusBadGateway, "GitHub did not answer", "Nothing is shown until GitHub confirms your access. Try again in a moment."}
	}
	return &Problem{http.StatusInternalServerError, "Something went wrong", "The cause is in the server's log. Try again in a moment."}
}

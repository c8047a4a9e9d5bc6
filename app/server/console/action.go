package console

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/auth"
)

// actionTimeout is long enough for a deep replay.
const actionTimeout = 9 * time.Minute

// An action does what a form asks. It returns [errFaulty] if a field is at fault.
type action func(*request) (outcome, error)

// An outcome says where the browser goes after an action, and what it is told there.
type outcome struct {
	Path   string
	Notice *notice
}

// A notice tells how something that the viewer did turned out.
type notice struct {
	Tone        tone
	Title, Text string
	Differences []replay.Difference
	// Secret is a key that was just issued.
	Secret string
}

func withNotice(path string, t tone, title, text string) (outcome, error) {
	return outcome{path, &notice{Tone: t, Title: title, Text: text}}, nil
}

// action adds a form that acts once, however often it is sent, and then leads to a
// page that is safe to reload. If a field is at fault, again shows the form's page.
func (c *console) action(path string, l level, act action, again handler) {
	c.post(path, l, func(r *request) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), actionTimeout)
		defer cancel()
		r.Request = r.WithContext(ctx)
		id, err := c.Sessions.Once(ctx, r.Viewer, r.formIdentity(), func() ([]byte, error) {
			done, err := act(r)
			if err != nil {
				return nil, err
			}
			return json.Marshal(done)
		})
		if errors.Is(err, errFaulty) {
			return again(r)
		} else if err != nil {
			return err
		}
		return r.redirectToOutcome(id)
	})
}

// formIdentity is the same only for one rendering of a form, with the same entries.
// A program may leave out the field "once", and then each of its requests acts.
func (r *request) formIdentity() string {
	if r.PostFormValue("once") == "" {
		return r.Once()
	}
	return r.URL.Path + "?" + r.PostForm.Encode()
}

func (r *request) redirectToOutcome(id auth.ActionID) error {
	done, err := r.outcomeOf(id)
	switch {
	case err != nil:
		return err
	case done.Path == "":
		return invalid("This form was sent before, and was acted on then. Nothing was done now.")
	case done.Notice == nil:
		return r.redirect(done.Path)
	}
	return r.redirect(done.Path + "?done=" + string(id))
}

// outcomeOf is empty if the action is not the viewer's, or is long past.
func (r *request) outcomeOf(id auth.ActionID) (done outcome, err error) {
	data, err := r.console.Sessions.Outcome(r.Context(), r.Viewer, id)
	if len(data) == 0 {
		return done, err
	}
	err = json.Unmarshal(data, &done)
	return done, err
}

// recallOutcome has a page show the notice of the action that led to it.
func (r *request) recallOutcome() error {
	if r.Field("done") == "" {
		return nil
	}
	done, err := r.outcomeOf(auth.ActionID(r.Field("done")))
	if done.Path == r.URL.Path {
		r.Notice = done.Notice
	}
	return err
}

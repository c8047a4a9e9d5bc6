package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A payload has the fields that are read of any event. Others cannot break it.
type payload struct {
	Action       string     `json:"action"`
	Installation install    `json:"installation"`
	Repository   repository `json:"repository"`
	Sender       account    `json:"sender"`

	Pull    pull    `json:"pull_request"`
	Comment comment `json:"comment"`
	Changes struct {
		Base *struct {
			Ref change `json:"ref"`
		} `json:"base"`
		Repository struct {
			Name change `json:"name"`
		} `json:"repository"`
	} `json:"changes"`

	Ref    string `json:"ref"`
	Before string `json:"before"`
	After  string `json:"after"`
	Forced bool   `json:"forced"`

	Group struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`

	Run    checked `json:"check_run"`
	Suite  checked `json:"check_suite"`
	Button struct {
		Identifier string `json:"identifier"`
	} `json:"requested_action"`

	Repositories []repository `json:"repositories"`
	Added        []repository `json:"repositories_added"`
	Removed      []repository `json:"repositories_removed"`
}

type change struct {
	From string `json:"from"`
}

// checked is the commit of a check run or suite. Its list leaves out pull
// requests from a fork, and may name those into one.
type checked struct {
	Head  string `json:"head_sha"`
	Pulls []pull `json:"pull_requests"`
}

// translators give each event its meaning, or none where its action is of no interest.
var translators = map[string]func(*payload) (forge.Event, bool){
	"pull_request":              (*payload).pullRequest,
	"pull_request_review":       (*payload).review,
	"issue_comment":             (*payload).comment,
	"merge_group":               (*payload).mergeGroup,
	"push":                      (*payload).push,
	"check_run":                 (*payload).checkRun,
	"check_suite":               func(p *payload) (forge.Event, bool) { return p.rerun(p.Suite) },
	"installation":              (*payload).installation,
	"installation_repositories": (*payload).repositories,
	"repository":                (*payload).repository,
}

// Parse implements [forge.Webhooks].
func (a *App) Parse(header http.Header, body []byte) (forge.Event, error) {
	signature := header.Get(gogithub.SHA256SignatureHeader)
	// This leaves go-github no room to fall back on SHA-1, or on no secret.
	if a.config.WebhookSecret == "" || !strings.HasPrefix(signature, "sha256=") {
		return forge.Event{}, fmt.Errorf("%w: it has none by SHA-256", forge.ErrBadSignature)
	}
	if err := gogithub.ValidateSignature(signature, body, []byte(a.config.WebhookSecret)); err != nil {
		return forge.Event{}, fmt.Errorf("%w: %w", forge.ErrBadSignature, err)
	}
	translate, known := translators[header.Get(gogithub.EventTypeHeader)]
	if !known {
		return forge.Event{}, forge.ErrIgnored
	}
	var p payload
	if err := json.Unmarshal(payloadOf(header, body), &p); err != nil {
		return forge.Event{}, err
	}
	event, wanted := translate(&p)
	if !wanted || p.Installation.ID == 0 {
		return forge.Event{}, forge.ErrIgnored
	}
	if event.Key == "" {
		// Headers are not signed, so a repeat is known by its body as well as its id.
		event.Key = fmt.Sprintf("%x", sha256.Sum256(append(body, header.Get(gogithub.DeliveryIDHeader)...)))
		event.Sender = p.Sender.neutral()
	}
	event.Installation, event.Repository = p.installed(), p.Repository.neutral()
	return event, nil
}

func payloadOf(header http.Header, body []byte) []byte {
	if mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type")); mediaType != "application/x-www-form-urlencoded" {
		return body
	}
	form, _ := url.ParseQuery(string(body))
	return []byte(form.Get("payload"))
}

// installed takes the account from the repository, where the event does not name it.
func (p *payload) installed() forge.Installation {
	owner := cmp.Or(p.Installation.Account, p.Repository.Owner)
	if owner.Login == "" {
		owner.Login, _, _ = strings.Cut(p.Repository.FullName, "/")
	}
	return forge.Installation{ID: p.Installation.ID, Account: owner.neutral()}
}

// Complete implements [forge.Webhooks]. A payload lacks nothing, but a token may
// be from before the change of access that it tells of.
func (a *App) Complete(_ context.Context, event forge.Event) (forge.Event, error) {
	if event.Access != nil {
		a.installation(event.Installation.ID).tokens.forget()
	}
	return event, nil
}

func (p *payload) pullRequest() (forge.Event, bool) {
	// The base is the pull request's own, as Was is, even in a stack.
	updated := &forge.PullUpdated{PullRef: forge.PullRef{Number: p.Pull.Number, Head: p.Pull.Head.SHA, BaseRef: p.Pull.Base.Ref}}
	switch p.Action {
	case "opened", "reopened", "ready_for_review", "stacked":
		updated.Action = forge.Opened
	case "synchronize":
		updated.Action, updated.Was = forge.Pushed, p.Before
	case "edited": // how a new base arrives
		if base := p.Changes.Base; base != nil {
			updated.Action, updated.Was = forge.Retargeted, base.Ref.From
		}
	case "closed":
		if updated.Action = forge.Closed; p.Pull.Merged {
			updated.Action = forge.Merged
		}
	case "review_requested":
		return p.review()
	}
	return forge.Event{Pull: updated}, updated.Action != ""
}

func (p *payload) review() (forge.Event, bool) {
	return forge.Event{Review: &forge.ReviewChanged{Pull: p.Pull.Number}}, true
}

// comment passes over edits, which anyone with write access can make to another's comment.
func (p *payload) comment() (forge.Event, bool) {
	event, accepts := p.Comment.acceptance()
	return event, accepts && p.Action == "created"
}

var pullPage = regexp.MustCompile(`/pull/(\d{1,9})#[^/]*$`)

// acceptance has the same key whether the comment was delivered or listed.
func (c comment) acceptance() (forge.Event, bool) {
	page := pullPage.FindStringSubmatch(c.URL)
	if page == nil || c.User == nil {
		return forge.Event{}, false
	}
	number, _ := strconv.Atoi(page[1])
	asked := forge.ParseAcceptance(number, c.Created, c.Body)
	return forge.Event{Key: fmt.Sprint("github comment ", c.ID), Sender: c.User.neutral(), Accept: asked}, asked != nil
}

func (p *payload) mergeGroup() (forge.Event, bool) {
	group, _ := groupOn(strings.TrimPrefix(p.Group.HeadRef, "refs/heads/"), p.Group.HeadSHA)
	group.Base, group.BaseRef, group.Ended = p.Group.BaseSHA, strings.TrimPrefix(p.Group.BaseRef, "refs/heads/"), p.Action == "destroyed"
	return forge.Event{Group: &group}, group.Ended || p.Action == "checks_requested"
}

func (p *payload) push() (forge.Event, bool) {
	name, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	moved := branchMoved(name, p.Before, p.After, p.Forced)
	if !strings.HasPrefix(name, queueBranches) {
		return forge.Event{Push: &moved}, isBranch
	}
	// A queue's branch tells of its group a second time, in case the group's own event is lost.
	group, ok := groupOn(name, cmp.Or(moved.After, moved.Before))
	group.Ended = moved.After == ""
	return forge.Event{Group: &group}, ok
}

func (p *payload) checkRun() (forge.Event, bool) {
	if p.Action != "requested_action" {
		return p.rerun(p.Run)
	}
	button, ok := parseIdentifier(p.Button.Identifier)
	return forge.Event{Accept: &forge.AcceptanceAsked{Button: button.Name, Verdict: button.Verdict, Head: p.Run.Head}}, ok
}

func (p *payload) rerun(on checked) (forge.Event, bool) {
	wanted := &forge.CheckWanted{Head: on.Head, Rerun: true}
	for _, pull := range on.Pulls {
		if pull.isInto(p.Repository.ID) {
			wanted.Pulls = append(wanted.Pulls, pull.neutral().Ref())
		}
	}
	return forge.Event{Check: wanted}, p.Action == "rerequested"
}

func (p *payload) installation() (forge.Event, bool) {
	repos := convert(p.Repositories, repository.neutral)
	if p.Action == "deleted" || p.Action == "suspend" {
		return forge.Event{Access: &forge.AccessChanged{Action: p.Action, Ended: true, Removed: repos}}, true
	}
	return forge.Event{Access: &forge.AccessChanged{Action: p.Action, Started: true, Added: repos}}, true
}

func (p *payload) repositories() (forge.Event, bool) {
	added, removed := convert(p.Added, repository.neutral), convert(p.Removed, repository.neutral)
	return forge.Event{Access: &forge.AccessChanged{Action: p.Action, Added: added, Removed: removed}}, true
}

// repository passes on every action, since any may have changed who can see it.
// Apps are never told of a deletion.
func (p *payload) repository() (forge.Event, bool) {
	access, itself := &forge.AccessChanged{Action: p.Action}, []forge.Repository{p.Repository.neutral()}
	switch p.Action {
	case "renamed", "transferred", "unarchived":
		access.Added, access.FormerName = itself, p.Changes.Repository.Name.From
	case "archived":
		access.Removed = itself
	}
	return forge.Event{Access: access}, true
}

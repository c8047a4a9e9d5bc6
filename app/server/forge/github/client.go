package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// GitHub itself gives up on a request after ten seconds.
const requestTimeout = 20 * time.Second

// A client calls the REST API under one identity. Its errors are those of package forge.
type client struct {
	rest *gogithub.Client
}

// get decodes the reply for a path under the API's root.
func get[T any](ctx context.Context, c *client, path string) (T, error) {
	var reply T
	_, err := c.do(ctx, http.MethodGet, path, nil, &reply)
	return reply, err
}

// list gathers every page of a path whose reply is an array.
func list[T any](ctx context.Context, c *client, path string) ([]T, error) {
	var all []T
	err := pages(ctx, c, path, func(page []T) bool {
		all = append(all, page...)
		return true
	})
	return all, err
}

// pages shows each page of a path to visit, until it returns false.
func pages[Page any](ctx context.Context, c *client, path string, visit func(Page) bool) error {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	for next := ""; ; {
		var page Page
		reply, err := c.do(ctx, http.MethodGet, path+separator+"per_page=100"+next, nil, &page)
		if err != nil {
			return err
		}
		if next = nextPage(reply); !visit(page) || next == "" {
			return nil
		}
	}
}

func nextPage(reply *gogithub.Response) string {
	switch {
	case reply.Cursor != "":
		return "&cursor=" + url.QueryEscape(reply.Cursor)
	case reply.NextPage != 0:
		return fmt.Sprintf("&page=%d", reply.NextPage)
	case reply.After != "":
		return "&after=" + url.QueryEscape(reply.After)
	}
	return ""
}

// write returns the id of what it made or changed.
func (c *client) write(ctx context.Context, method, path string, body any) (int64, error) {
	var written struct{ ID int64 }
	_, err := c.do(ctx, method, path, body, &written)
	return written.ID, err
}

func (c *client) do(ctx context.Context, method, path string, body, into any) (*gogithub.Response, error) {
	request, err := c.rest.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	reply, err := c.rest.Do(ctx, request, into)
	return reply, translate(err)
}

func translate(err error) error {
	if _, accepted := errors.AsType[*gogithub.AcceptedError](err); accepted {
		return nil
	}
	// go-github stops a call by itself once a reply has shown no quota left.
	if limit, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return limitedUntil(limit.Rate.Reset.Time)
	}
	refusal, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok || refusal.Response.StatusCode == http.StatusForbidden && !isLasting(refusal.Message) {
		return err
	}
	return &forge.Refusal{Status: refusal.Response.StatusCode, Err: err}
}

// isLasting knows the 403 of a missing permission, or of a feature that the account's
// plan lacks. An IP allow list and a new token give that status too, and those pass.
func isLasting(message string) bool {
	return strings.Contains(message, "not accessible by") || strings.HasPrefix(message, "Upgrade to")
}

// status is the HTTP status with which GitHub refused a call, or zero.
func status(err error) int {
	if refusal, ok := errors.AsType[*forge.Refusal](err); ok {
		return refusal.Status
	}
	return 0
}

// optional takes what GitHub will not show as absent.
func optional(err error) error {
	if errors.Is(err, forge.ErrUnavailable) {
		return nil
	}
	return err
}

// escapePath keeps a name's slashes, as GitHub expects for a branch.
func escapePath(name string) string {
	return (&url.URL{Path: name}).EscapedPath()
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}

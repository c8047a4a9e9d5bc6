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
)

// GitHub itself gives up on a request after ten seconds.
const requestTimeout = 20 * time.Second

// A Client calls the REST API under one identity.
type Client struct {
	// REST is safe for any endpoint whose reply holds no repository.
	REST *gogithub.Client
}

// Get decodes the reply for a path under the API's root.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	var reply T
	_, err := c.do(ctx, http.MethodGet, path, &reply)
	return reply, err
}

// List gathers every page of a path whose reply is an array.
func List[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	var all []T
	err := Pages(ctx, c, path, func(page []T) bool {
		all = append(all, page...)
		return true
	})
	return all, err
}

// Pages shows each page of a path to visit, until it returns false.
func Pages[Page any](ctx context.Context, c *Client, path string, visit func(Page) bool) error {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	for next := ""; ; {
		var page Page
		reply, err := c.do(ctx, http.MethodGet, path+separator+"per_page=100"+next, &page)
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

func (c *Client) do(ctx context.Context, method, path string, into any) (*gogithub.Response, error) {
	request, err := c.REST.NewRequest(method, path, nil)
	if err != nil {
		return nil, err
	}
	reply, err := c.REST.Do(ctx, request, into)
	if _, accepted := errors.AsType[*gogithub.AcceptedError](err); accepted {
		return reply, nil
	}
	return reply, err
}

// Status is the HTTP status with which GitHub refused a call, or zero.
func Status(err error) int {
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// Unavailable reports whether GitHub lacks, or will not show, what was asked
// for, so that asking again is of no use.
func Unavailable(err error) bool {
	refusal, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok {
		return false
	}
	switch status := refusal.Response.StatusCode; status {
	case http.StatusUnauthorized, http.StatusRequestTimeout:
		return false
	case http.StatusForbidden:
		// An IP allow list and a new token give it too, and those pass. What lasts
		// is a missing permission, or a feature that the account's plan lacks.
		return strings.Contains(refusal.Message, "not accessible by") || strings.HasPrefix(refusal.Message, "Upgrade to")
	default:
		return status/100 == 4 || status == http.StatusNotImplemented
	}
}

var errUninstalled = errors.New("the App's installation is suspended or gone")

// Uninstalled reports whether GitHub refused a token because the installation
// is suspended or gone.
func Uninstalled(err error) bool { return errors.Is(err, errUninstalled) }

// escapePath keeps a name's slashes, as GitHub expects for a branch.
func escapePath(name string) string {
	return (&url.URL{Path: name}).EscapedPath()
}

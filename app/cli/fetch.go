package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/plumbgate/plumbgate/app/outbox"
	"github.com/plumbgate/plumbgate/engine/calm/document"
)

const (
	fetchTimeout = 30 * time.Second
	maxRedirects = 5
)

// fetch gets one document, within limits of time and size.
func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if err := mayFetch(request.URL, request.URL); err != nil {
		return nil, err
	}
	client := http.Client{Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return mayFetch(next.URL, request.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New("the server answered " + response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, document.MaxBytes+1))
}

// mayFetch wants https, except on this machine, to which no remote server may redirect.
func mayFetch(target, origin *url.URL) error {
	switch {
	case outbox.IsLoopback(target) && !outbox.IsLoopback(origin):
		return errors.New("it redirects to this machine")
	case target.Scheme == "https", target.Scheme == "http" && outbox.IsLoopback(target):
		return nil
	}
	return errors.New("only https is fetched, or http on loopback")
}

package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// tokens is the transport that signs an installation's requests.
type tokens struct {
	app          *App
	installation int64
	next         http.RoundTripper

	mu      sync.Mutex
	current *ghinstallation.Transport
	doubted time.Time
}

// warmUp is ample time for all of GitHub to know a new token.
const warmUp = 30 * time.Second

func (t *tokens) RoundTrip(request *http.Request) (*http.Response, error) {
	signer, err := t.signer()
	if err != nil {
		return nil, err
	}
	reply, err := signer.RoundTrip(request)
	if err == nil && reply.StatusCode == http.StatusUnauthorized {
		t.doubt() // ghinstallation would keep a revoked token for its full hour
	}
	return reply, classify(err)
}

// classify marks the refusals of a token that mean the App has lost the account.
// Any other 403, such as an IP allow list's, may pass.
func classify(err error) error {
	refusal, ok := errors.AsType[*ghinstallation.HTTPError](err)
	if !ok || refusal.Response == nil {
		return err
	}
	body, _ := io.ReadAll(refusal.Response.Body) // the limiter has buffered it
	if refusal.Response.StatusCode == http.StatusNotFound || bytes.Contains(body, []byte("has been suspended")) {
		return fmt.Errorf("%w: %w", forge.ErrUninstalled, err)
	}
	return err
}

// doubt replaces a token that was refused. It keeps the replacement for a while,
// since a new token is refused too at first, and so would each one after it be.
func (t *tokens) doubt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.doubted) > warmUp {
		t.current, t.doubted = nil, time.Now()
	}
}

// signer has an AppsTransport of its own, because a refresh writes to it.
func (t *tokens) signer() (*ghinstallation.Transport, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current == nil {
		signer, err := ghinstallation.New(t.next, t.app.config.ID, t.installation, []byte(t.app.config.PrivateKey))
		if err != nil {
			return nil, err
		}
		signer.BaseURL = t.app.config.Host.API.String()
		t.current = signer
	}
	return t.current, nil
}

func (t *tokens) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current = nil
}

// token is the present one, for git.
func (t *tokens) token(ctx context.Context) (string, error) {
	signer, err := t.signer()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := signer.Token(ctx)
	return token, classify(err)
}

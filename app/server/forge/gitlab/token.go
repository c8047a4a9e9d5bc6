package gitlab

import (
	"context"
	"fmt"
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// ExpiryNotice is how long before the token expires the operator is warned.
const ExpiryNotice = 30 * 24 * time.Hour

// A Token describes the server's access token.
type Token struct {
	Scopes []string
	// Expires is zero for one that never does.
	Expires time.Time
}

// CanWrite reports whether the token has the one scope that can post a status.
func (t Token) CanWrite() bool { return slices.Contains(t.Scopes, "api") }

// ExpiresSoon reports whether the token is within [ExpiryNotice] of its end.
func (t Token) ExpiresSoon() bool { return !t.Expires.IsZero() && time.Until(t.Expires) < ExpiryNotice }

// Token asks GitLab about the server's token.
func (g *GitLab) Token(ctx context.Context) (Token, error) {
	self, err := result(g.api.PersonalAccessTokens.GetSinglePersonalAccessToken(api.WithContext(ctx)))
	if err != nil {
		return Token{}, fmt.Errorf("ask GitLab about the token: %w", err)
	}
	return Token{Scopes: self.Scopes, Expires: timeOf((*time.Time)(self.ExpiresAt))}, nil
}

// watchToken looks once an hour. When the token ends, every merge request goes without a verdict.
func (g *GitLab) watchToken(ctx context.Context) {
	g.mu.Lock()
	due := time.Since(g.tokenChecked) > time.Hour
	if due {
		g.tokenChecked = time.Now()
	}
	g.mu.Unlock()
	if !due {
		return
	}
	token, err := g.Token(ctx)
	switch {
	case err != nil:
		g.log.Warn("cannot check PLUMBGATE_GITLAB_TOKEN", "error", err)
	case !token.CanWrite():
		g.log.Error("PLUMBGATE_GITLAB_TOKEN lacks the scope api, so nothing can be posted", "scopes", token.Scopes)
	case token.ExpiresSoon():
		g.log.Warn("PLUMBGATE_GITLAB_TOKEN expires soon: rotate it", "expires", token.Expires.Format(time.DateOnly))
	}
	if !token.Expires.IsZero() {
		g.metrics.GitLabTokenExpiry.WithLabelValues().Set(float64(token.Expires.Unix()))
	}
}
